//! Which variable a name means.

use rustc_hash::FxHashMap;

use super::Checker;
use crate::diagnostic::{Code, Diagnostic, Help, Span, words};
use crate::ir::{Text, Type, VarId, VarKind};
use crate::syntax::habits::names;

/// `None` stands for a name whose definition had an error.
type Meaning = Option<VarId>;

#[derive(Default)]
pub struct Scope {
    visible: FxHashMap<Text, Meaning>,
    /// Each binding in force, with the one that it hides.
    log: Vec<(Text, Option<Meaning>)>,
    /// The last variable of each name to go out of scope.
    ended: FxHashMap<Text, Meaning>,
}

impl Scope {
    pub fn bind(&mut self, name: Text, meaning: Meaning) {
        let hidden = self.visible.insert(name.clone(), meaning);
        self.log.push((name, hidden));
    }

    /// Binds a name that is not in scope, for the rest of the function.
    pub fn bind_throughout(&mut self, name: Text, var: VarId) {
        self.visible.insert(name, Some(var));
    }

    pub fn get(&self, name: &str) -> Option<Meaning> {
        self.visible.get(name).copied()
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    /// Ends the bindings made since `mark`.
    pub fn leave(&mut self, mark: usize) {
        for (name, hidden) in self.log.drain(mark..).rev() {
            match hidden {
                Some(meaning) => _ = self.visible.insert(name, meaning),
                None => self.ended.extend(self.visible.remove_entry(&name)),
            }
        }
    }
}

impl Checker<'_> {
    /// Brings a name into scope. Without a type, it only keeps its uses from being errors too.
    pub(super) fn declare(&mut self, name: Span, ty: Option<Type>, kind: VarKind) -> Option<VarId> {
        let text: Text = self.text(name).into();
        let var = ty.map(|ty| self.ir.declare(text.clone(), ty, kind, name));
        self.scope.bind(text, var);
        var
    }

    #[inline]
    pub(super) fn resolve(&mut self, name: Span) -> Option<VarId> {
        self.scope.get(self.text(name)).unwrap_or_else(|| self.unknown(name))
    }

    #[cold]
    fn unknown(&mut self, span: Span) -> Option<VarId> {
        let name = self.text(span);
        if self.block_scope.is_defined_later(name, span) {
            return None;
        }
        let foreign = names::value_suggestion(name);
        if foreign.is_none()
            && let Some(var) = self.free_name(span)
        {
            return Some(var);
        }
        if self.has_said_enough() || self.doubtful.contains(name) {
            return None;
        }
        let error = Diagnostic::error(Code::UnknownName, format!("there is no `{}` here", words::excerpt(name)))
            .label(span, "not defined");
        let error = match self.scope.ended.get(name) {
            Some(&Some(var)) => error.label(self.ir[var].span, "the scope of this one has ended"),
            _ if let Some(word) = names::own_word(name) => error.advise(Some(Help::write(span, word))),
            _ if foreign.is_some() => error.maybe_help(foreign),
            _ if self.function_ids.contains_key(name) => {
                error.help(format!("`{name}` is a function; call it with `{name}(...)`"))
            }
            _ => error.advise(Help::respelling(span, name, self.scope.visible.keys().map(|name| &**name))),
        };
        // Once is enough for each name.
        self.scope.bind(name.into(), None);
        self.fail(error)
    }
}
