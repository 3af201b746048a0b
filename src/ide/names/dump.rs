//! The ways in which a Halide dump uses names that .hir does not.

use rustc_hash::FxHashMap;

use super::{Kind, Names, Namespace, Role, Symbol, SymbolId, TOP};
use crate::diagnostic::Source;

impl Names {
    pub(super) fn link_dump(&mut self, source: &Source) {
        self.link_free_names(source);
        for body in 1..self.bodies.len() {
            self.link_closure(source, body);
        }
    }

    /// A closure is named like a value, and the argument `input` is used as `input.buffer`. A conceptual dump has no
    /// signature, so there an argument starts at its first use.
    fn link_free_names(&mut self, source: &Source) {
        let mut known = FxHashMap::default();
        for (id, symbol) in self.symbols.iter().enumerate() {
            if matches!(symbol.kind, Kind::Function | Kind::Parameter) {
                known.insert((symbol.body, source.slice(symbol.name)), id);
            }
        }
        for mention in &mut self.mentions {
            if mention.symbol.is_some() || mention.namespace != Namespace::Value || mention.role != Role::Read {
                continue;
            }
            let name = source.slice(mention.span);
            let argument = (mention.body, name.strip_suffix(".buffer").unwrap_or(name));
            mention.symbol = known.get(&(TOP, name)).or(known.get(&argument)).copied();
            if mention.symbol.is_none() && mention.body == TOP {
                self.symbols.push(Symbol::new(Kind::Parameter, mention.span, mention.span, TOP));
                mention.symbol = Some(self.symbols.len() - 1);
                known.insert((TOP, name), self.symbols.len() - 1);
            }
        }
    }

    /// The body of a parallel loop unpacks each name that it needs, under the spelling that it had at the loop.
    fn link_closure(&mut self, source: &Source, body: usize) {
        let Some(function) = self.bodies[body].function else { return };
        let Some(start) = self.mentions_of(function).find(|mention| mention.role == Role::Read) else { return };
        let visible = self.visible(source, start.span.start, Namespace::Value);
        let outer: FxHashMap<&str, SymbolId> =
            visible.into_iter().map(|id| (source.slice(self.symbols[id].name), id)).collect();
        for &id in &self.bodies[body].declared {
            let symbol = &mut self.symbols[id];
            if source.slice(symbol.declaration).contains("load_typed_struct_member(") {
                symbol.origin = outer.get(source.slice(symbol.name)).copied();
            }
        }
    }
}
