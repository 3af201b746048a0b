//! From the IR to C, with the vector extensions of GCC and Clang.
//!
//! [`survey`] first decides where each buffer lives and which checks are needless. An [`Emitter`] then writes each
//! function, and asks [`helpers`] for the small functions that give C the language's arithmetic.

mod access;
mod blocks;
mod buffers;
mod builtins;
mod expr;
mod function;
mod helpers;
mod join;
mod loops;
mod plan;
mod spelling;
mod stmt;
mod survey;
mod tasks;
mod usage;
mod vectors;
mod widths;

use rustc_hash::FxHashMap;

use self::helpers::Helpers;
pub use self::join::joined;
use self::survey::Survey;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::builtin::Signature;
use crate::ir::*;
use crate::limits;

/// How much more stack than its values take a function is assumed to need, for spills and for inlined copies.
const STACK_FACTOR: usize = 16;

/// One item of a `print`.
pub enum Shown {
    Text(Text),
    Value(Type),
}

/// A program as C, and what the host must know to run it.
#[derive(Default)]
pub struct Unit {
    pub text: String,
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
    /// The program as at most `count` files, largest first, which are compiled apart and then linked.
    pub fn files(&self, _count: usize) -> Vec<String> {
        vec![self.text.clone()]
    }
}

/// Does the work of the engine's `-ffp-contract=off` for someone who compiles the C with flags of their own.
const NO_FUSING: &str = "\
/* A fused multiply-add would round once where the program rounds twice. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize(\"fp-contract=off\")
#endif
";

/// The C for `--emit c`.
pub fn source(program: &Program, entry: FuncId) -> Result<String, Diagnostic> {
    let text = unit(program, entry, false)?.text;
    Ok(format!("/* Written by irlang. Compile it with GCC or Clang. */\n\n{NO_FUSING}\n{text}"))
}

/// If it `counts_steps`, every loop runs on one thread, and in its checked version.
pub fn unit(program: &Program, entry: FuncId, counts_steps: bool) -> Result<Unit, Diagnostic> {
    let survey = Survey::of(program);
    let mut emitter = Emitter {
        program,
        survey: &survey,
        id: entry,
        ir: &program[entry].ir,
        counts_steps,
        unit: Unit { has_recursion: survey.has_recursion, ..Unit::default() },
        helpers: Helpers::default(),
        definitions: String::new(),
        body: Body::default(),
        strides: FxHashMap::default(),
        temporaries: 0,
    };
    let mut prototypes = String::new();
    for id in program.ids() {
        prototypes += &emitter.function(id);
    }
    emitter.start(entry);
    let Emitter { mut unit, helpers, definitions, .. } = emitter;
    unit.text = format!(
        "#define COUNTS_STEPS {}\n#define HAS_THREADS {}\n#define CALL_DEPTH {}\n\n{}\n\
         /* The operations that this program uses. */\n\n{}\n/* The program. */\n\n{prototypes}{definitions}",
        u8::from(counts_steps),
        u8::from(unit.has_threads),
        limits::CALL_DEPTH,
        include_str!("../runtime.h"),
        helpers.text,
    );
    (unit.builtins, unit.stack_bytes) = (helpers.hosted, unit.stack_bytes * STACK_FACTOR);
    if unit.text.len() > limits::C_BYTES || unit.stack_bytes > limits::NATIVE_STACK {
        let (text, stack) = (limits::C_BYTES >> 20, limits::NATIVE_STACK >> 20);
        let message =
            format!("the program is past the native engine's limit of {text} MiB of C or {stack} MiB of stack");
        return Err(Diagnostic::error(Code::Limit, message).help("`--engine interp` can run it"));
    }
    Ok(unit)
}

struct Emitter<'p> {
    program: &'p Program,
    survey: &'p Survey,
    /// The function that is being written.
    id: FuncId,
    ir: &'p Arena,
    counts_steps: bool,
    unit: Unit,
    helpers: Helpers,
    /// The C functions that are finished.
    definitions: String,
    body: Body,
    /// For a name whose lanes are evenly spaced, the spacing. Its C variable holds only the first lane.
    strides: FxHashMap<VarId, i32>,
    temporaries: usize,
}

/// A C function that is being written.
#[derive(Default)]
struct Body {
    text: String,
    indent: usize,
    /// In structured code, the buffers that must end with the open blocks, outermost first.
    open_buffers: Vec<VarId>,
    /// For each `Stack` buffer, the C variable that holds its rank.
    ranks: FxHashMap<VarId, String>,
    /// For each open loop, how many of the open buffers lie outside it.
    loops: Vec<usize>,
    /// Whether the statement has a call, so that its loads must happen in order.
    is_ordered: bool,
    is_task: bool,
    /// What was tested before the loop around this place.
    plan: plan::Plan,
}

impl Emitter<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        // Deeper indentation would only make a deep nest's text quadratic.
        self.body.text.extend(std::iter::repeat_n("  ", self.body.indent.min(24) + 1).chain([line.as_ref(), "\n"]));
    }

    /// The lines that `write` adds, one level further in. They are not kept.
    fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let outer = std::mem::take(&mut self.body.text);
        self.body.indent += 1;
        let result = walk::deeper(|| write(self));
        self.body.indent -= 1;
        (std::mem::replace(&mut self.body.text, outer), result)
    }

    /// Writes `opening`, and then what `write` adds, one level further in.
    fn under(&mut self, opening: impl AsRef<str>, write: impl FnOnce(&mut Self)) {
        self.line(opening);
        self.body.indent += 1;
        walk::deeper(|| write(self));
        self.body.indent -= 1;
    }

    fn braced(&mut self, header: impl AsRef<str>, write: impl FnOnce(&mut Self)) {
        self.under(format!("{} {{", header.as_ref()).trim_start(), write);
        self.line("}");
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.temporaries += 1;
        format!("{stem}{}", self.temporaries)
    }

    /// Evaluates `text` now, and gives a name for its value.
    fn temporary(&mut self, ty: Type, text: &str) -> String {
        let (name, ty) = (self.fresh("t"), self.helpers.ty(ty));
        self.line(format!("const {ty} {name} = {};", spelling::bare(text)));
        name
    }

    /// Text for the same value that may be repeated, or left out.
    fn atom(&mut self, ty: Type, text: String) -> String {
        if spelling::is_atom(&text) { text } else { self.temporary(ty, &text) }
    }

    fn name(&self, var: VarId) -> String {
        format!("{}_{}", spelling::identifier(&self.ir[var].name), var.index())
    }
}
