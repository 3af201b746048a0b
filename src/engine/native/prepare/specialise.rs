//! Specialises the entry to the extents of the buffers that it is about to be given.
//!
//! With the extents as literals, most loop bounds and strides are literals too. The range analysis can then prove far
//! more indices safe, and the code that a schedule keeps for other sizes need not be compiled.

use rustc_hash::FxHashMap;

use crate::analysis::calls::CallGraph;
use crate::analysis::ranges::{Informed, Ranges};
use crate::engine::Argument;
use crate::ir::walk::Rewriter;
use crate::ir::*;

pub fn specialise(program: &mut Program, entry: FuncId, arguments: &[Argument]) {
    if CallGraph::of(program).is_called(entry) || program[entry].body.structured().is_none() {
        return;
    }
    let function = &mut program[entry];
    let mut folder = Folder { ranges: Ranges::default(), literals: FxHashMap::default() };
    for (param, argument) in function.params.iter().zip(arguments) {
        let Argument::Buffer(buffer) = argument else { continue };
        for (extent, &actual) in param.extents().iter().zip(&buffer.extents) {
            if let Extent::Binds(var) = *extent {
                folder.literals.insert(var, function.ir.integer(Type::INT32, actual.into(), function.span));
            }
        }
    }
    // The signature now asks for just these extents, so the code refuses any others.
    for extent in function.params.iter_mut().flat_map(|param| param.shape.iter_mut().flatten()) {
        *extent = match *extent {
            Extent::Binds(var) => folder.literals.get(&var).map_or(*extent, |&literal| Extent::Equals(literal)),
            Extent::Equals(wanted) => Extent::Equals(folder.expr(&mut function.ir, wanted)),
        };
    }
    folder.ranges = Ranges::of(function);
    folder.function(function);
}

/// Folds constants, and drops the loops and branches that cannot run.
struct Folder {
    ranges: Ranges,
    literals: FxHashMap<VarId, ExprId>,
}

impl Informed for Folder {
    fn ranges(&mut self) -> &mut Ranges {
        &mut self.ranges
    }
}

impl Rewriter for Folder {
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        if let Some(&literal) = ir.as_var(expr).and_then(|var| self.literals.get(&var)) {
            return ir.at(literal, ir[expr].span);
        }
        let expr = self.informed_args(ir, expr);
        let Expr { op, ty, effects, span, .. } = ir[expr];
        if !effects.is_empty() || !(ty.is_integer() || ty.is_bool()) {
            return expr;
        }
        let may_be_decided = ty == Type::BOOL || matches!(op, Op::Let(_)) && !ty.is_vector();
        match eval::fold(ir, expr) {
            Some(literal) => literal,
            None if may_be_decided && let Some(value) = self.ranges.only_value(ir, expr) => ir.integer(ty, value, span),
            None => expr,
        }
    }

    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        self.informed_parts(ir, &mut stmt);
        match &mut stmt.kind {
            &mut StmtKind::Let { var, value } if ir[var].kind == VarKind::Let && ir.as_integer(value).is_some() => {
                self.literals.insert(var, value);
                return;
            }
            StmtKind::Assert { condition, .. } if ir.as_const(*condition) == Some(1) => return,
            StmtKind::For(each) if ir[each.min].effects.is_empty() && ir[each.extent].effects.is_empty() => {
                let extent = self.ranges.exact(ir, each.extent);
                if self.ranges.is_non_negative(&extent.taken_from(0)) {
                    return;
                }
            }
            StmtKind::If { arms, otherwise } => {
                arms.retain(|arm| ir.as_const(arm.condition) != Some(0));
                if let Some(position) = arms.iter().position(|arm| ir.as_const(arm.condition).is_some()) {
                    *otherwise = arms.split_off(position).swap_remove(0).body;
                }
                if arms.is_empty() {
                    stmt.kind = StmtKind::Block { annotation: None, body: std::mem::take(otherwise) };
                }
            }
            _ => {}
        }
        out.push(stmt);
    }
}
