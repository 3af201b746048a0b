//! Where each value comes from: a function in SSA form, as one graph of values and of points of control.
//!
//! A read of a variable is an edge to the definition that reaches it, or to a [`Node::Merge`] (a phi) of several. So
//! an analysis follows only the edges that matter, and never carries a table of all variables through the code.
//! `const-prop` follows them forwards and `dce` backwards.

mod build;
mod joins;

use smallvec::SmallVec;

use crate::ir::{ExprId, Function};

pub type NodeId = usize;
/// The number of a statement, in the order of [`for_each_stmt`](crate::ir::walk::for_each_stmt).
pub type Position = usize;
pub type Nodes = SmallVec<[NodeId; 2]>;

/// The point of control that no run reaches.
pub const NEVER: NodeId = 0;
/// A value that comes from elsewhere, such as a parameter's. As a point of control, the start of the function.
pub const GIVEN: NodeId = 1;

/// How much work joins may take: this much, and some more for each statement.
const BUDGET: usize = 4_000_000;
const BUDGET_PER_STATEMENT: usize = 16;

pub enum Node {
    Given,
    /// A literal or an operation. `args` has a node for each argument, and then, for a load, one for its buffer.
    Expr {
        expr: ExprId,
        args: Nodes,
        at: Position,
    },
    /// What a `let`, `var`, assignment or `allocate` gives its variable.
    Definition {
        value: NodeId,
        at: Position,
    },
    /// What a `let ... in` gives its variable.
    Bound(NodeId),
    /// Any one of several values, or of several points of control.
    Merge(Nodes),
    /// A value that reaches a merge only by way of the point `from`.
    Edge {
        from: NodeId,
        value: NodeId,
    },
    /// The point that follows `from` when `value` passes the test.
    Branch {
        from: NodeId,
        value: NodeId,
        test: Test,
    },
}

#[derive(Clone, Copy)]
pub enum Test {
    /// A condition is true, or the extent of a loop is above zero.
    Positive,
    Zero,
}

impl Node {
    pub fn inputs(&self) -> Nodes {
        match *self {
            Node::Given => Nodes::new(),
            Node::Expr { ref args, .. } | Node::Merge(ref args) => args.clone(),
            Node::Definition { value, .. } | Node::Bound(value) => Nodes::from_slice(&[value]),
            Node::Edge { from, value } | Node::Branch { from, value, .. } => Nodes::from_buf([from, value]),
        }
    }
}

/// The nodes of one statement.
#[derive(Default)]
pub struct Step {
    /// One for each of [`Stmt::operands`](crate::ir::Stmt::operands).
    pub operands: Nodes,
    /// The value of the name that it stores through, frees or annotates.
    pub target: Option<NodeId>,
    pub definition: Option<NodeId>,
    /// Whether any path leads to it. Only the condition of `while (true)` is looked at.
    pub is_reached: bool,
    /// Whether any path leads on to the next statement.
    pub is_passed: bool,
}

pub struct Flow {
    pub nodes: Vec<Node>,
    /// Indexed by [`Position`].
    pub steps: Vec<Step>,
    /// SSA form can be quadratic: think of a loop with thousands of `var`s and of `break`s. Such a function gets a
    /// coarse graph instead, in which every read of a `var` sees one merge of all its definitions.
    pub is_coarse: bool,
}

impl Flow {
    pub fn of(function: &Function) -> Flow {
        let mut statements = 0;
        crate::ir::walk::for_each_stmt(&function.body, &mut |_| statements += 1);
        let (flow, is_complete) = build::flow(function, Some(BUDGET + BUDGET_PER_STATEMENT * statements));
        if is_complete { flow } else { build::flow(function, None).0 }
    }

    /// The nodes of the arguments of an operation.
    pub fn args(&self, node: NodeId) -> &[NodeId] {
        if let Node::Expr { args, .. } = &self.nodes[node] { args } else { &[] }
    }
}
