//! The range of an integer at one place in the text, from the analysis that `simplify` uses.

use super::Document;
use crate::analysis::ranges::{Atom, Informed, Interval, Linear, Ranges};
use crate::diagnostic::Span;
use crate::ir::walk::{Rewriter, deeper};
use crate::ir::*;

/// The bounds, in words, at the first of these mentions of a name that the program has, if they say more than its type.
pub fn bounds(document: &Document, mut places: impl Iterator<Item = Span>) -> Option<String> {
    let is_whole = document.errors.is_empty();
    let (interval, ty) = places.find_map(|place| {
        let mut function = function_at(document, place)?.clone();
        // With errors, the jumps of block form may not be those that were meant.
        if !is_whole && function.body.form() == Form::Blocks {
            return None;
        }
        if !is_whole {
            ForgetVars.function(&mut function);
        }
        let mut probe = Probe { ranges: Ranges::of(&function), place, found: None };
        for var in function.inputs() {
            probe.variable(&function.ir, var);
        }
        probe.function(&mut function);
        probe.found
    })?;
    (interval != Interval::of(ty)).then(|| interval.to_string())
}

/// The closures of a dump are put back into its pipeline, which is its last function.
fn function_at(document: &Document, place: Span) -> Option<&Function> {
    if document.is_dump() {
        return document.program.functions.last();
    }
    Some(&document.program[document.function_at(place.start)?])
}

/// Makes each read of a `var` an unknown, since a statement that was left out for its error may have assigned it.
struct ForgetVars;

impl Rewriter for ForgetVars {
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        match ir[expr] {
            Expr { op: Op::Var(var), ty, span, .. } if ir[var].kind == VarKind::Mutable => {
                let unknown = ir.declare("unknown", ty, VarKind::Param, Span::NONE);
                ir.read(unknown, span)
            }
            _ => deeper(|| self.args(ir, expr)),
        }
    }
}

/// Walks a function, and changes nothing.
struct Probe {
    ranges: Ranges,
    place: Span,
    found: Option<(Interval, Type)>,
}

impl Probe {
    fn ask(&mut self, ty: Type, form: impl FnOnce(&mut Ranges) -> Linear) {
        if self.found.is_none() && ty.is_integer() {
            let mark = self.ranges.mark();
            let form = form(&mut self.ranges);
            self.found = Some((self.ranges.tight_interval(&form, ty), ty));
            self.ranges.restore(mark);
        }
    }

    /// Asks about a variable that has just been defined, if that was at the place.
    fn variable(&mut self, ir: &Arena, var: VarId) {
        if ir[var].span == self.place {
            self.ask(ir[var].ty, |ranges| ranges.variable(ir, var));
        }
    }
}

impl Rewriter for Probe {
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        match ir.view(expr) {
            _ if ir[expr].span == self.place => self.ask(ir[expr].ty, |ranges| ranges.exact(ir, expr)),
            (Op::Let(var), &[value, _]) if ir[var].span == self.place => {
                self.ask(ir[var].ty, |ranges| ranges.exact(ir, value));
            }
            _ => _ = deeper(|| self.informed_args(ir, expr)),
        }
        expr
    }

    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        if self.found.is_none() {
            self.informed_parts(ir, &mut stmt);
            match stmt.kind {
                StmtKind::Let { var, .. } => self.variable(ir, var),
                StmtKind::Assign { var, .. } if stmt.span.start == self.place.start => {
                    self.ask(ir[var].ty, |ranges| ranges.variable(ir, var));
                }
                _ => {}
            }
        }
        out.push(stmt);
    }

    fn basic_blocks(&mut self, ir: &mut Arena, blocks: &mut Blocks) {
        self.informed_blocks(ir, blocks);
    }
}

impl Informed for Probe {
    fn ranges(&mut self) -> &mut Ranges {
        &mut self.ranges
    }

    fn entered(&mut self, ir: &Arena, header: &Loop, _: Atom) {
        self.variable(ir, header.var);
    }
}
