//! Sparse conditional constant propagation. A node's fact falls at most twice, so the time is linear in the graph.

use crate::analysis::flow::{Flow, GIVEN, Node, NodeId, Nodes, Test};
use crate::ir::*;

/// What is known of a value. A point of control is `Unreached` until it may be reached, and then `Varying`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    /// No run has been found to get here yet.
    Unreached,
    /// These bits, in every lane.
    Constant(u64),
    Varying,
}

use Fact::*;

impl Fact {
    /// The most that holds of a value that may be either.
    fn meet(self, other: Fact) -> Fact {
        match (self, other) {
            (Unreached, fact) | (fact, Unreached) => fact,
            _ if self == other => self,
            _ => Varying,
        }
    }
}

/// The fact of each node.
pub fn facts(ir: &Arena, flow: &Flow) -> Vec<Fact> {
    let mut users = vec![Nodes::new(); flow.nodes.len()];
    // Each entry is a node to look at again, and the input of it that changed.
    let mut pending: Vec<(NodeId, NodeId)> = Vec::new();
    for (id, node) in flow.nodes.iter().enumerate() {
        node.inputs().into_iter().for_each(|input| users[input].push(id));
        pending.extend(matches!(node, Node::Given | Node::Expr { .. }).then_some((id, GIVEN)));
    }
    let mut facts = vec![Unreached; flow.nodes.len()];
    while let Some((id, changed)) = pending.pop() {
        let found = match flow.nodes[id] {
            Node::Given => Varying,
            Node::Expr { expr, ref args, .. } => operation(ir, expr, args, &facts),
            Node::Definition { .. } | Node::Bound(_) | Node::Merge(_) => facts[changed],
            Node::Edge { from, .. } | Node::Branch { from, .. } if facts[from] == Unreached => Unreached,
            Node::Edge { value, .. } => facts[value],
            Node::Branch { value, test, .. } => match (facts[value], test) {
                (Varying, _) | (Constant(0), Test::Zero) => Varying,
                (Constant(bits), Test::Positive) if Scalar::I32.integer(bits) > 0 => Varying,
                _ => Unreached,
            },
        };
        let lowered = facts[id].meet(found);
        if std::mem::replace(&mut facts[id], lowered) != lowered {
            pending.extend(users[id].iter().map(|&user| (user, id)));
        }
    }
    facts
}

fn operation(ir: &Arena, expr: ExprId, args: &[NodeId], facts: &[Fact]) -> Fact {
    let Expr { op, ty, .. } = ir[expr];
    if ty.is_ref() || matches!(op, Op::Load { .. } | Op::Call(_)) {
        return Varying;
    }
    let args: smallvec::SmallVec<[Fact; 3]> = args.iter().map(|&arg| facts[arg]).collect();
    match (op, &args[..]) {
        (Op::Const(bits), _) => Constant(bits.get()),
        (Op::Let(_), &[_, body]) => body,
        (Op::Select | Op::IfThenElse, &[Constant(0), _, chosen] | &[Constant(_), chosen, _]) => chosen,
        (Op::Select | Op::IfThenElse, &[Varying, a, b]) => a.meet(b),
        (Op::Binary(BinaryOp::And), _) if args.contains(&Constant(0)) => Constant(0),
        (Op::Binary(BinaryOp::Or), _) if args.contains(&Constant(1)) => Constant(1),
        _ if args.contains(&Unreached) => Unreached,
        _ => fold(ir, expr, &args).map_or(Varying, Constant),
    }
}

/// The result of an operation on constants, unless its lanes differ.
fn fold(ir: &Arena, expr: ExprId, args: &[Fact]) -> Option<u64> {
    let spread = |(fact, &arg): (&Fact, &ExprId)| match *fact {
        Constant(bits) => Some(vec![bits; ir[arg].ty.lanes.into()]),
        _ => None,
    };
    let values: Vec<Vec<u64>> = args.iter().zip(ir.args(expr)).map(spread).collect::<Option<_>>()?;
    let lanes = eval::apply(ir, expr, &values.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    lanes.iter().all(|&lane| lane == lanes[0]).then(|| ir[expr].ty.storage().canonical(lanes[0]))
}
