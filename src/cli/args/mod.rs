//! The command line's grammar.

mod bench;
mod course;
mod profile;
mod test;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

pub use self::bench::BenchArgs;
pub use self::course::{AssignmentArgs, GradeArgs};
pub use self::profile::{CompareArgs, MeasuringArgs, ProfileArgs};
pub use self::test::TestArgs;
use crate::destination::Kind;
use crate::diagnostic::words;
use crate::engine::{CacheShape, Inputs, Limits};
use crate::ir::Scalar;
use crate::limits;
use crate::validate::prove::Settings;
use crate::{report, views};

/// A workbench for compiler optimisations. With no command, starts the REPL.
#[derive(Parser)]
#[command(name = "irlang", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub dumps: DumpArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Apply passes one at a time, and see what each changes
    Repl {
        /// A program to start from
        file: Option<PathBuf>,
        #[command(flatten)]
        limits: LimitArgs,
    },
    /// List the lessons, or step through one
    Learn {
        /// The name of a lesson, or a file that holds one
        lesson: Option<PathBuf>,
        #[command(flatten)]
        limits: LimitArgs,
    },
    /// Step through a REPL script, such as `:script` writes, an input for each Enter
    Replay {
        script: PathBuf,
        #[command(flatten)]
        limits: LimitArgs,
    },
    /// Run a program
    Run(RunArgs),
    /// Print a program after passes; by default, after those of --opt
    Opt(OptArgs),
    /// Report the errors in programs
    Check {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// `json` writes an object for each error, one a line, to standard output
        #[arg(long, value_name = "FORMAT", default_value = "human")]
        message_format: OutputFormat,
    },
    /// Print programs in the canonical layout
    Fmt(FmtArgs),
    /// Print what an analysis finds, such as the control-flow graph
    #[command(after_help = report::manual::views(&views::list()))]
    Show(ShowArgs),
    /// Print a Halide dump as .hir
    Import {
        /// The .stmt file, or `-` for standard input
        file: PathBuf,
        /// Write the result to a file
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Check that the second program keeps the behaviour of the first
    Equiv(EquivArgs),
    /// Show where a run's work goes: by Halide Func, or else by function and loop nest
    Profile(ProfileArgs),
    /// Run two schedules on the same inputs, and compare their outputs and their profiles
    Compare(CompareArgs),
    /// Prove each rewrite rule in a file, or find a counterexample
    Prove {
        /// The rules, or `-` for standard input
        file: PathBuf,
        /// How long the solver may take over each rule
        #[arg(long, value_name = "SECONDS", default_value_t = crate::validate::rule::SECONDS, value_parser = clap::value_parser!(u64).range(1..1_000_000))]
        timeout: u64,
    },
    /// Check passes or an analysis on many programs, and shrink what goes wrong
    Test(TestArgs),
    /// Score pipelines on a suite of benchmarks, by the work that they save
    Bench(BenchArgs),
    /// Write an assignment to hand out: a handout, starter code, tests and settings
    Assignment(AssignmentArgs),
    /// Mark submissions to an assignment, and write each its feedback
    Grade(GradeArgs),
    /// Write a web page that shows what each pass changed and saved
    Report(ReportArgs),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// Changes nothing: some editors pass it to every server
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Write the examples into FOLDER/examples, so that the manual's commands work in FOLDER
    Examples { folder: PathBuf },
    /// Answer one request of the Python library, from standard input
    #[command(hide = true)]
    Answer,
    /// List the passes
    Passes,
    /// Show the long text of an error code or a pass
    Explain {
        #[arg(value_name = "CODE|PASS")]
        topic: String,
    },
    /// Print a script that makes a shell complete these commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OutputFormat {
    Human,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Engine {
    /// The interpreter, which needs nothing installed
    Interp,
    /// Machine code, by way of the system's C compiler
    Native,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum WhichRaces {
    First,
    All,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Emit {
    Hir,
    Json,
    C,
}

impl From<Emit> for Kind {
    fn from(form: Emit) -> Kind {
        match form {
            Emit::Hir => Kind::Hir,
            Emit::Json => Kind::Json,
            Emit::C => Kind::C,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LoopForm {
    Extent,
    Max,
}

#[derive(Args)]
#[command(next_help_heading = "Halide dumps")]
pub struct DumpArgs {
    /// Give a buffer's element type, if the dump has none
    #[arg(long = "type", global = true, value_name = "NAME=TYPE", value_parser = typed)]
    pub types: Vec<(String, Scalar)>,
    /// Say what a loop's last number is, if the dump does not show it
    #[arg(long, global = true, value_name = "FORM")]
    pub loop_bounds: Option<LoopForm>,
    /// Give the coordinates of a buffer's first element, if they are not 0
    #[arg(long = "min", global = true, value_name = "NAME=X,Y")]
    pub mins: Vec<String>,
    /// Take exact floats from Halide's C for the same pipeline, or accept the `printed` digits
    #[arg(long, global = true, value_name = "FILE.cpp|printed")]
    pub constants: Option<String>,
    /// Read this stage of an HL_DEBUG_CODEGEN log, by its number or its words [default: the last]
    #[arg(long, global = true, value_name = "STAGE")]
    pub stage: Option<String>,
}

fn typed(text: &str) -> Result<(String, Scalar), String> {
    let (name, ty) = pair(text)?;
    Ok((name, Scalar::named(&ty).ok_or("expected a type such as uint8 or float32")?))
}

#[derive(Args)]
pub struct RunArgs {
    /// The program, or `-` for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub passes: PassArgs,
    #[command(flatten)]
    pub inputs: InputArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// Show the counters, before and after if passes ran
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "human")]
    pub stats: Option<OutputFormat>,
    /// Count the misses of a model cache too, and show the counters [default: 32K,8,64]
    #[arg(long, value_name = "SIZE,WAYS,LINE", num_args = 0..=1, require_equals = true)]
    pub cache: Option<Option<CacheShape>>,
    /// Stop at a race between the iterations of a `parallel` loop or its kind; `=all` runs on, and lists them
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "first")]
    pub check_races: Option<WhichRaces>,
    /// Run this many times, and report the best time in --stats=json
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub repeat: u32,
    /// What runs the program
    #[arg(long, default_value = "interp")]
    pub engine: Engine,
    /// Threads for the native engine's `parallel` loops [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=limits::THREADS.into()))]
    pub threads: Option<u16>,
}

#[derive(Args)]
pub struct OptArgs {
    /// The program, or `-` for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub passes: PassArgs,
    /// Write the result to a file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The form of the result [default: that of the file's extension, else hir]
    #[arg(long)]
    pub emit: Option<Emit>,
}

#[derive(Args)]
pub struct FmtArgs {
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Replace the files instead
    #[arg(long, conflicts_with = "check")]
    pub write: bool,
    /// Only name the files that would change, and exit 1 if there are any
    #[arg(long)]
    pub check: bool,
    /// The form to print
    #[arg(long, default_value = "hir", conflicts_with_all = ["write", "check"])]
    pub emit: Emit,
}

#[derive(Args)]
#[command(mut_arg("outputs", |arg| arg.hide(true)))]
#[command(mut_arg("max_steps", |arg| arg.help("Give up counting a version after this many loop iterations and calls")))]
pub struct ReportArgs {
    /// The program, or `-` for standard input
    pub file: PathBuf,
    /// The page to write, or `-` for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Apply the standard pipeline, after any -p; this is the default
    #[arg(long)]
    pub opt: bool,
    /// Apply these passes, such as `cse,licm`; may be repeated
    #[arg(short, long, value_name = "PASSES")]
    pub passes: Vec<String>,
    #[command(flatten)]
    pub inputs: InputArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// Count the misses of a model cache too [default: 32K,8,64]
    #[arg(long, value_name = "SIZE,WAYS,LINE", num_args = 0..=1, require_equals = true)]
    pub cache: Option<Option<CacheShape>>,
}

#[derive(Args)]
pub struct ShowArgs {
    /// One of the views below
    pub view: String,
    /// The program, or `-` for standard input
    pub file: PathBuf,
    /// Write a graph for Graphviz instead of text
    #[arg(long, group = "style")]
    pub dot: bool,
    /// Show each round of the dataflow solver
    #[arg(long, group = "style")]
    pub steps: bool,
    /// Write the sets of each block as JSON, for the functions in block form
    #[arg(long, group = "style")]
    pub json: bool,
    /// Show only this function
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
}

#[derive(Args)]
pub struct EquivArgs {
    pub first: PathBuf,
    pub second: PathBuf,
    /// Ask the solver z3 for a proof too
    #[arg(long)]
    pub prove: bool,
    /// How many iterations of each loop the solver follows
    #[arg(long, value_name = "N", default_value_t = Settings::UNROLL)]
    pub unroll: u32,
    /// How long the solver may take
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::SECONDS, value_parser = clap::value_parser!(u64).range(1..1_000_000))]
    pub timeout: u64,
    /// Choose other random inputs
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub inputs: InputArgs,
}

fn seconds(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|seconds| (0.001..1e6).contains(seconds)).ok_or("expected a number above 0".into())
}

#[derive(Args, Default)]
pub struct PassArgs {
    /// Apply the standard pipeline, after any -p
    #[arg(long)]
    pub opt: bool,
    /// Apply these passes, such as `cse,licm`; may be repeated
    #[arg(short, long, value_name = "PASSES")]
    pub passes: Vec<String>,
    /// Show what each pass changed
    #[arg(long)]
    pub diff: bool,
    /// Show what each pass did and left alone, and why
    #[arg(long)]
    pub why: bool,
    /// Show how long each pass took
    #[arg(long)]
    pub time_passes: bool,
}

#[derive(Args)]
pub struct InputArgs {
    /// Set a scalar parameter
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = pair)]
    args: Vec<(String, String)>,
    /// Fill a buffer from .npy, .png, .jpg, .pnm or .csv, or with `random:64x64`, `values:2x2:1,2,3,4` or `same:NAME`
    #[arg(long = "in", value_name = "NAME=FILE", value_parser = pair)]
    files: Vec<(String, String)>,
    /// Write a buffer after the run
    #[arg(long = "out", value_name = "NAME=FILE", value_parser = pair)]
    outputs: Vec<(String, String)>,
    /// Set the extents of an `out` buffer, innermost first
    #[arg(long = "size", value_name = "NAME=WxH", value_parser = pair)]
    sizes: Vec<(String, String)>,
    /// The function to run [default: main, else the last]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
}

impl From<InputArgs> for Inputs {
    fn from(InputArgs { args, files, outputs, sizes, entry }: InputArgs) -> Inputs {
        let outputs = outputs.into_iter().map(|(name, path)| (name, path.into())).collect();
        Inputs { entry, args, files, outputs, sizes, ..Inputs::default() }
    }
}

#[derive(Args, Default)]
pub struct LimitArgs {
    /// Stop after this many loop iterations and calls
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Stop when buffers and calls need more than this, such as 512M [default: 2G]
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    max_memory: Option<u64>,
}

impl From<LimitArgs> for Limits {
    fn from(args: LimitArgs) -> Limits {
        let default = Limits::default();
        Limits {
            max_steps: args.max_steps.unwrap_or(default.max_steps),
            max_memory: args.max_memory.unwrap_or(default.max_memory),
            ..default
        }
    }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.trim().into()))
        .ok_or("expected a name, `=` and a value")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    words::read_bytes(text).ok_or("expected a whole number of bytes, perhaps followed by K, M or G")
}
