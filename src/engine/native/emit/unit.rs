//! The result of emitting: the C, in parts that can be compiled side by side.

use std::cmp::Reverse;

use super::suspects::Suspect;
use crate::ir::builtin::Signature;
use crate::ir::{Builtin, Text, Type};

/// Less C than this is not worth a compiler of its own.
const SMALLEST_FILE: usize = 16 << 10;

/// One item of a `print`.
pub enum Shown {
    Text(Text),
    Value(Type),
    /// Not a `print` at all, but the report of a fault.
    Fault(Box<Suspect>),
}

/// A program as C, and what the host must know to run it.
#[derive(Default)]
pub struct Unit {
    /// The whole program as one file.
    pub text: String,
    /// What each file needs: the runtime, the helpers and the program's own functions, which are all `static`.
    pub(super) shared: String,
    /// The functions that may each go in any file. The last has `start`.
    pub(super) parts: Vec<String>,
    pub lines: Vec<Vec<Shown>>,
    pub builtins: Vec<(Builtin, Signature)>,
    /// Enough for one call of every function.
    pub stack_bytes: usize,
    /// For each parameter of the entry, whether a run may change its elements.
    pub written: Vec<bool>,
    /// The most loops around any statement.
    pub deepest_nest: usize,
    /// The most basic blocks in any function in block form.
    pub most_blocks: usize,
    pub has_threads: bool,
    pub has_recursion: bool,
}

impl Unit {
    /// The program as at most `count` files, largest first, to be compiled apart and then linked.
    pub fn files(&self, count: usize) -> Vec<String> {
        let count = count.min(self.parts.iter().map(String::len).sum::<usize>() / SMALLEST_FILE).min(self.parts.len());
        let [others @ .., start] = &self.parts[..] else { unreachable!("there is always a `start`") };
        if count < 2 {
            return vec![self.text.clone()];
        }
        let mut files = vec![format!("#define IS_PART\n{}", self.shared); count];
        files[0] = format!("{}{start}", self.shared);
        let mut others = Vec::from_iter(others);
        others.sort_by_key(|part| Reverse(part.len()));
        for part in others {
            files.iter_mut().min_by_key(|file| file.len()).expect("there are files").push_str(part);
        }
        files.sort_by_key(|file| Reverse(file.len()));
        files
    }
}
