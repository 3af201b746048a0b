//! The arguments of `irlang profile` and `irlang compare`.

use std::path::PathBuf;

use clap::Args;

use super::{InputArgs, LimitArgs, PassArgs};
use crate::engine::CacheShape;

#[derive(Args)]
pub struct ProfileArgs {
    /// The program, or `-` for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub passes: PassArgs,
    #[command(flatten)]
    pub measuring: MeasuringArgs,
}

#[derive(Args)]
#[command(mut_arg("outputs", |arg| arg.hide(true)))]
pub struct CompareArgs {
    #[arg(value_name = "A")]
    pub first: PathBuf,
    #[arg(value_name = "B")]
    pub second: PathBuf,
    #[command(flatten)]
    pub measuring: MeasuringArgs,
}

#[derive(Args)]
pub struct MeasuringArgs {
    #[command(flatten)]
    pub inputs: InputArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// Count the misses of a model cache too, by buffer [default: 32K,8,64]
    #[arg(long, value_name = "SIZE,WAYS,LINE", num_args = 0..=1, require_equals = true)]
    pub cache: Option<Option<CacheShape>>,
    /// Write JSON instead of tables
    #[arg(long)]
    pub json: bool,
}
