//! At the REPL's prompt, a name that nothing defines becomes a new parameter: an int32, or a buffer of them if it is
//! indexed.

use rustc_hash::FxHashMap;

use super::Checker;
use crate::diagnostic::{Source, Span};
use crate::ir::{Extent, Function, Param, Type, VarId, VarKind};
use crate::limits;
use crate::syntax::tree::{ExprKind, Tree};

pub struct FreeNames<'a> {
    /// The most indices that each indexed name is given.
    ranks: FxHashMap<&'a str, usize>,
    params: Vec<Param>,
}

impl<'a> FreeNames<'a> {
    pub fn new(source: &'a Source, tree: &Tree) -> Self {
        let mut ranks = FxHashMap::default();
        for expr in tree.expressions() {
            if let ExprKind::Index(list) = expr.kind {
                let (base, indices) = tree.split(list);
                let rank = ranks.entry(source.slice(tree[tree.without_parens(base)].span)).or_default();
                *rank = indices.len().clamp(1, limits::LIST_LENGTH).max(*rank);
            }
        }
        FreeNames { ranks, params: vec![] }
    }

    pub fn add_to(self, function: &mut Function) {
        function.is_bare &= self.params.is_empty();
        function.params.extend(self.params);
    }
}

impl Checker<'_> {
    /// Makes a parameter of the unknown name, if free names are allowed here.
    pub(super) fn free_name(&mut self, span: Span) -> Option<VarId> {
        let name = self.text(span);
        let (var, shape) = match self.free_names.as_ref()?.ranks.get(name).copied() {
            None => (self.new_input(name.into(), Type::INT32, VarKind::Param, span), None),
            Some(rank) => {
                let var =
                    self.new_input(name.into(), Type::INT32.reference(), VarKind::Buffer { rank: rank as u16 }, span);
                // The extents are named as Halide names them.
                let extent = |at| self.new_input(format!("{name}.extent.{at}"), Type::INT32, VarKind::Param, span);
                (var, Some((0..rank).map(extent).map(Extent::Binds).collect()))
            }
        };
        self.free_names.as_mut()?.params.push(Param { var, default: None, shape, is_out: false });
        Some(var)
    }

    fn new_input(&mut self, mut name: String, ty: Type, kind: VarKind, span: Span) -> VarId {
        while self.scope.get(&name).is_some() {
            name.push('_');
        }
        let var = self.ir.declare(name.as_str(), ty, kind, span);
        self.scope.bind_throughout(name.into(), var);
        var
    }

    /// For the places where a new parameter would be of no use, so that an unknown name is an error.
    pub(super) fn without_free_names<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let free_names = self.free_names.take();
        let result = check(self);
        self.free_names = free_names;
        result
    }
}
