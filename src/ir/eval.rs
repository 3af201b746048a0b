//! The value of an expression that needs no memory: for defaults, shapes and constant folding.

use super::builtin::Signature;
use super::walk::deeper;
use super::{Arena, ExprId, Op, VarId, arith};

/// What the node `expr` gives for these values of its arguments, a word for each lane.
///
/// Loads, calls, `new`, names and `let` need more than their arguments, and give `None`.
pub fn apply(ir: &Arena, expr: ExprId, args: &[&[u64]]) -> Option<Vec<u64>> {
    let node = ir[expr];
    let operand = ir.args(expr).first().map_or(node.ty, |&first| ir[first].ty);
    let (from, to) = (operand.storage(), node.ty.storage());
    match (node.op, args) {
        (Op::Reinterpret, [lanes]) => return Some(arith::reinterpret(operand, node.ty, lanes)),
        (Op::Shuffle(shuffle), _) => {
            let map = shuffle.lane_map(ir, ir.args(expr)).ok()?;
            return map.iter().map(|source| args.get(source.operand)?.get(source.lane).copied()).collect();
        }
        (Op::Reduce(reduction), [lanes]) => {
            let runs = lanes.chunks((operand.lanes / node.ty.lanes).into());
            return Some(runs.map(|run| reduction.evaluate(to, run)).collect());
        }
        (Op::NestedRamp, [base, stride]) => return Some(arith::nested_ramp(node.ty, base, stride)),
        _ => {}
    }
    let compute = |lane: usize| {
        // A scalar argument, such as a condition or a ramp's base, serves every lane.
        let words = args.iter().map(|arg| arg.get(if arg.len() == 1 { 0 } else { lane }).copied());
        let words: smallvec::SmallVec<[u64; 3]> = words.collect::<Option<_>>()?;
        Some(match (node.op, &words[..]) {
            (Op::Const(bits), []) => bits.get(),
            (Op::Unary(op), &[a]) => arith::unary(op, from, a),
            (Op::Binary(op), &[a, b]) => arith::binary(op, from, a, b),
            (Op::Convert, &[a]) => arith::convert(from, to, a),
            (Op::Select | Op::IfThenElse, &[0, _, chosen] | &[_, chosen, _]) => chosen,
            (Op::Ramp, &[base, stride]) => arith::ramp_lane(to, base, stride, lane as u64),
            (Op::Broadcast, &[a]) => a,
            (Op::Builtin(builtin), _) if words.len() == ir.args(expr).len() => {
                builtin.evaluate(Signature::of(ir, expr), &words)
            }
            _ => return None,
        })
    };
    (0..node.ty.lanes.max(1).into()).map(compute).collect()
}

/// The literal that a node of literals equals, unless its lanes differ.
pub fn fold(ir: &mut Arena, expr: ExprId) -> Option<ExprId> {
    if ir.is_leaf(expr) || !ir.args(expr).iter().all(|&arg| ir.as_const(arg).is_some()) {
        return None;
    }
    let (lanes, node) = (evaluate(ir, expr, &|_| None)?, ir[expr]);
    lanes.iter().all(|&lane| lane == lanes[0]).then(|| ir.constant(node.ty, lanes[0], node.span))
}

/// The lanes of `expr`, or `None` if it loads, calls, allocates or reads a name that is not `known`.
pub fn evaluate(ir: &Arena, expr: ExprId, known: &dyn Fn(VarId) -> Option<Vec<u64>>) -> Option<Vec<u64>> {
    Evaluator { ir, known, lets: Default::default() }.value(expr)
}

struct Evaluator<'a> {
    ir: &'a Arena,
    known: &'a dyn Fn(VarId) -> Option<Vec<u64>>,
    /// Each binder has its own id, so an entry never has to be removed.
    lets: rustc_hash::FxHashMap<VarId, Vec<u64>>,
}

impl Evaluator<'_> {
    fn value(&mut self, expr: ExprId) -> Option<Vec<u64>> {
        deeper(|| match self.ir.view(expr) {
            (Op::Var(var), _) => self.lets.get(&var).cloned().or_else(|| (self.known)(var)),
            (Op::Let(var), &[value, body]) => {
                let value = self.value(value)?;
                self.lets.insert(var, value);
                self.value(body)
            }
            (_, args) => {
                let values: Vec<Vec<u64>> = args.iter().map(|&arg| self.value(arg)).collect::<Option<_>>()?;
                apply(self.ir, expr, &values.iter().map(Vec::as_slice).collect::<Vec<_>>())
            }
        })
    }
}
