//! Places where paths meet. The work at one depends only on the variables that those paths assigned.

use std::collections::BTreeMap;

use super::build::Builder;
use super::{NEVER, Node, NodeId, Nodes};
use crate::ir::VarId;

type Values = Vec<(VarId, NodeId)>;

pub struct Join {
    /// How many scopes were open where the paths parted.
    depth: usize,
    /// The last point of each path, and what it assigned.
    paths: Vec<(NodeId, Values)>,
}

impl Builder<'_> {
    /// Whether the budget allows this much more work. Once it does not, only control is tracked.
    pub fn spend(&mut self, work: usize) -> bool {
        self.budget = self.budget.and_then(|budget| budget.checked_sub(work));
        self.budget.is_some()
    }

    pub fn assign(&mut self, var: VarId, value: NodeId) {
        let old = self.current[var].replace(value);
        if self.depths[var] < self.scopes.len()
            && let Some(scope) = self.scopes.last_mut()
        {
            scope.entry(var).or_insert(old);
        }
    }

    /// Follows one path, and then takes back its assignments.
    pub fn scoped<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Default::default());
        let result = follow(self);
        self.scopes.pop().into_iter().flatten().for_each(|(var, old)| self.current[var] = old);
        result
    }

    /// A join for paths that part here.
    pub fn join(&self) -> Join {
        Join { depth: self.scopes.len(), paths: vec![] }
    }

    /// Ends the current path at `join`.
    pub fn arrive(&mut self, join: &mut Join) {
        if self.here == NEVER {
            return;
        }
        let mut values = Values::new();
        if self.budget.is_some() && self.spend(self.scopes[join.depth..].iter().map(|scope| scope.len().max(1)).sum()) {
            let assigned = self.scopes[join.depth..].iter().flat_map(|scope| scope.keys().copied());
            values.extend(assigned.filter(|&var| self.depths[var] <= join.depth).map(|var| (var, self.value_of(var))));
        }
        join.paths.push((std::mem::replace(&mut self.here, NEVER), values));
    }

    /// The point where the paths meet, and the value there of each variable that one of them assigned.
    pub fn merge(&mut self, join: Join) -> (NodeId, Values) {
        let points: Nodes = join.paths.iter().map(|path| path.0).collect();
        let mut by_var: BTreeMap<VarId, Nodes> = BTreeMap::new();
        for (path, (_, values)) in join.paths.into_iter().enumerate() {
            for (var, value) in values {
                if by_var.contains_key(&var) || self.spend(points.len()) {
                    by_var.entry(var).or_insert_with(|| Nodes::from_elem(self.value_of(var), points.len()))[path] =
                        value;
                }
            }
        }
        match points[..] {
            [] => (NEVER, vec![]),
            [only] => (only, by_var.into_iter().map(|(var, values)| (var, values[0])).collect()),
            _ => {
                let merge_values = |(var, values): (VarId, Nodes)| {
                    let edges = points.iter().zip(values).map(|(&from, value)| self.add(Node::Edge { from, value }));
                    let merge = Node::Merge(edges.collect());
                    (var, self.add(merge))
                };
                let values = by_var.into_iter().map(merge_values).collect();
                (self.add(Node::Merge(points)), values)
            }
        }
    }

    /// Carries on from where the paths meet.
    pub fn resume(&mut self, join: Join) {
        let (point, values) = self.merge(join);
        self.here = point;
        values.into_iter().for_each(|(var, value)| self.assign(var, value));
    }
}
