//! From the IR to C, with the vector extensions of GCC and Clang.
//!
//! [`survey`] first decides where each buffer lives and which checks are needless. An [`Emitter`] then writes each
//! function, and asks [`helpers`] for the small functions that give C the language's arithmetic.

mod access;
mod affine;
mod blocks;
mod buffers;
mod builtins;
mod expr;
mod formulas;
mod function;
mod gathers;
mod helpers;
mod instructions;
mod loops;
mod masks;
mod maths;
mod plan;
mod shuffles;
mod spelling;
mod stmt;
mod strides;
pub mod survey;
mod suspects;
mod tasks;
mod unit;
mod usage;
mod vectors;
mod widths;

use rustc_hash::FxHashMap;

use self::helpers::Helpers;
use self::survey::Survey;
pub use self::unit::{Shown, Unit};
use super::prepare;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::*;
use crate::limits;

/// How much more stack than its values take a function is assumed to need, for spills and for inlined copies.
const STACK_FACTOR: usize = 16;

/// The registers that `--emit c` splits vectors for, whatever the machine.
const PORTABLE_REGISTER_BYTES: usize = 32;

/// What the C is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Quick,
    /// For a host that someone else writes, which need not share out a parallel loop from within another.
    Portable,
    /// Every loop runs on one thread, with its checks, and counts its iterations.
    Counting,
    /// Everything happens in the interpreter's order, and the first fault is reported with its values.
    Describing,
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
    let mut program = program.clone();
    prepare::split(&mut program, PORTABLE_REGISTER_BYTES);
    let text = unit(&program, entry, Mode::Portable)?.text;
    Ok(format!("/* Written by irlang. Compile it with GCC or Clang. */\n\n{NO_FUSING}\n{text}"))
}

pub fn unit(program: &Program, entry: FuncId, mode: Mode) -> Result<Unit, Diagnostic> {
    let survey = Survey::of(program);
    let mut emitter = Emitter {
        program,
        survey: &survey,
        id: entry,
        ir: &program[entry].ir,
        mode,
        unit: Unit { has_recursion: survey.has_recursion, ..Unit::default() },
        helpers: Helpers::default(),
        prototypes: String::new(),
        functions: String::new(),
        body: Body::default(),
        strides: FxHashMap::default(),
        masks: FxHashMap::default(),
        temporaries: 0,
    };
    program.ids().for_each(|id| emitter.function(id));
    let start = emitter.start(entry);
    let Emitter { mut unit, helpers, prototypes, functions, .. } = emitter;
    unit.shared = format!(
        "#define COUNTS_STEPS {}\n#define HAS_THREADS {}\n#define NESTS_TASKS {}\n#define CALL_DEPTH {}\n\n{}\n\
         /* The operations that this program uses. */\n\n{}\n/* The program. */\n\n{prototypes}{functions}",
        u8::from(mode == Mode::Counting),
        u8::from(unit.has_threads),
        u8::from(mode == Mode::Quick),
        limits::CALL_DEPTH,
        include_str!("../runtime.h"),
        helpers.text,
    );
    unit.parts.push(start);
    unit.text = unit.shared.clone() + &unit.parts.concat();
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
    mode: Mode,
    unit: Unit,
    helpers: Helpers,
    prototypes: String,
    /// The `static` functions that are finished.
    functions: String,
    body: Body,
    /// For a name whose lanes are evenly spaced, the spacing. Its C variable holds only the first lane.
    strides: FxHashMap<VarId, i32>,
    /// For a name that is held as a mask, the mask's type.
    masks: FxHashMap<VarId, Type>,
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
    loop_variables: Vec<VarId>,
    /// How many parallel loops around this function are shared among threads.
    tasks: usize,
    /// What was tested before the loop around this place.
    plan: plan::Plan,
}

impl Emitter<'_> {
    fn describes_faults(&self) -> bool {
        self.mode == Mode::Describing
    }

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
