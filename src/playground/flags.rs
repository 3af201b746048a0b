//! The page's field of inputs, which takes the flags of `irlang report`.

use super::host::PageHost;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::engine::{CacheShape, Inputs, Limits};
use crate::halide::Hints;
use crate::host::shell;

/// A browser gives WebAssembly four gigabytes at most, and the engine needs some too.
const MEMORY: u64 = 1 << 30;
const HELP: &str = "write `--arg n=3`, `--in image=random:64x64`, `--size result=64x64`, `--entry NAME`, `--cache`, \
                    `--max-steps N`, or for a Halide dump `--type`, `--min`, `--loop-bounds`, `--constants` or `--stage`";

pub fn limits() -> Limits {
    Limits { max_memory: MEMORY, ..Limits::default() }
}

#[derive(Default)]
pub struct Flags {
    pub inputs: Inputs,
    pub limits: Limits,
    pub cache: Option<CacheShape>,
    pub hints: Hints,
}

impl Flags {
    pub fn parse(text: &str) -> Result<Flags, Diagnostic> {
        let refusal = |message: String| Diagnostic::error(Code::Input, message).help(HELP);
        let all = shell::split(text).ok_or_else(|| refusal("a quote in the inputs is not closed".into()))?;
        let (mut flags, mut all) = (Flags { limits: limits(), ..Flags::default() }, all.iter());
        while let Some(word) = all.next() {
            if word == "--cache" {
                flags.cache = Some(CacheShape::default());
                continue;
            }
            let (flag, value) = word.split_once('=').unwrap_or_else(|| (word, all.next().map_or("", String::as_str)));
            if let Some(flag) = flag.strip_prefix("--").filter(|flag| Hints::is_flag(flag)) {
                flags.hints.set(&PageHost, flag, value)?;
            } else if flags.set(flag, value).is_none() {
                let written = words::excerpt(format!("{flag} {value}").trim());
                return Err(refusal(format!("`{written}` in the inputs is not a flag and its value")));
            }
        }
        Ok(flags)
    }

    fn set(&mut self, flag: &str, value: &str) -> Option<()> {
        let pair = || value.split_once('=').map(|(name, value)| (String::from(name), String::from(value)));
        match (flag, value) {
            ("--arg", _) => self.inputs.args.push(pair()?),
            ("--in", _) => self.inputs.files.push(pair()?),
            ("--size", _) => self.inputs.sizes.push(pair()?),
            ("--entry", _) => self.inputs.entry = Some(value.into()),
            ("--cache", _) => self.cache = Some(value.parse().ok()?),
            ("--max-steps", _) => self.limits.max_steps = value.parse().ok()?,
            _ => return None,
        }
        Some(())
    }
}
