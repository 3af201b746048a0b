//! Gives each use the innermost definition of its spelling whose scope holds it.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{EVERYWHERE, Kind, Names, Namespace, Symbol, SymbolId};
use crate::diagnostic::Source;

impl Names {
    pub(super) fn resolve(&mut self, source: &Source) {
        self.widen_block_form(source);
        // Of two that are defined where only one may be, the first counts, as it does for the checker.
        let mut order: Vec<SymbolId> = (0..self.symbols.len()).collect();
        order.sort_by_key(|&id| (self.symbols[id].scope.start, Reverse(id)));
        let mut waiting = order.into_iter().peekable();

        let mut begun: FxHashMap<_, Vec<SymbolId>> = FxHashMap::default();
        for mention in self.mentions.iter_mut().filter(|mention| mention.symbol.is_none()) {
            let at = mention.span.start;
            while let Some(id) = waiting.next_if(|&id| self.symbols[id].scope.start <= at) {
                let symbol = &self.symbols[id];
                begun.entry((symbol.body, symbol.kind.namespace(), source.slice(symbol.name))).or_default().push(id);
            }
            if let Some(alike) = begun.get_mut(&(mention.body, mention.namespace, source.slice(mention.span))) {
                while alike.pop_if(|id| self.symbols[*id].scope.end <= at).is_some() {}
                mention.symbol = alike.last().copied();
            }
        }
    }

    /// In block form a name belongs to its whole function, and one that is never declared starts at its first assignment.
    fn widen_block_form(&mut self, source: &Source) {
        if !self.bodies.iter().any(|body| body.is_in_block_form) {
            return;
        }
        for body in self.bodies.iter().filter(|body| body.is_in_block_form) {
            for &symbol in &body.declared {
                self.symbols[symbol].scope = EVERYWHERE;
            }
        }
        let is_whole = |symbol: &&Symbol| symbol.scope == EVERYWHERE && symbol.kind.namespace() == Namespace::Value;
        let mut taken: FxHashSet<_> =
            self.symbols.iter().filter(is_whole).map(|symbol| (symbol.body, source.slice(symbol.name))).collect();
        for (id, body) in self.bodies.iter().enumerate().filter(|(_, body)| body.is_in_block_form) {
            for &(name, statement) in &body.assignments {
                if taken.insert((id, source.slice(name))) {
                    self.symbols.push(Symbol::new(Kind::Var, name, statement, id));
                }
            }
        }
    }
}
