//! Gives each definition in a function a name of its own.
//!
//! ```hir
//! func f(x: int32) {
//!   let x = x + 1
//!   for (x, 0, x) {
//!     print(x)
//!   }
//! }
//! ```
//!
//! becomes
//!
//! ```hir
//! func f(x: int32) {
//!   let x.1 = x + 1
//!   for (x.2, 0, x.1) {
//!     print(x.2)
//!   }
//! }
//! ```
//!
//! The first definition keeps its name. Only spellings change, so it is always
//! legal. No other pass needs it, because inside irlang each definition is a
//! variable of its own already; it is for the reader.
//!
//! An assignment to a `var` is not a definition. `irlang show ssa` gives those
//! their versions and phis.

use rustc_hash::FxHashMap;

use super::Context;
use crate::diagnostic::Diagnostic;
use crate::ir::names::{self, FreshNames};
use crate::ir::{Function, Program, VarId, walk};

pub fn run(program: &mut Program, context: &mut Context) {
    for function in &mut program.functions {
        let repeated = redefinitions(function);
        let mut fresh = FreshNames::of(function);
        for (first, again) in repeated {
            let ir = &mut function.ir;
            ir.rename(again, fresh.variant(&ir[first].name));
            context.remarks.done(|_| {
                Diagnostic::remark(format!("renamed a later `{}` to `{}`", ir[first].name, ir[again].name))
                    .label(ir[again].span, "defined again here")
                    .label(ir[first].span, "the first keeps the name")
            });
        }
    }
}

/// Each definition whose name, as it is printed, an earlier one has, after that earlier one.
pub fn redefinitions(function: &mut Function) -> Vec<(VarId, VarId)> {
    names::settle(function);
    let mut first = FxHashMap::default();
    let pairs =
        walk::binders(function).into_iter().map(|var| (*first.entry(&function.ir[var].name).or_insert(var), var));
    pairs.filter(|(first, var)| first != var).collect()
}
