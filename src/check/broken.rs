//! Checking a tree that has syntax errors, as an editor needs: every name gets its type if it can, and nothing is
//! reported that a broken statement might explain.

use rustc_hash::FxHashSet;

use super::scope::Scope;
use super::{Checker, add_tree};
use crate::diagnostic::{Code, Diagnostic, Source};
use crate::ir::{Function, Program, Type};
use crate::syntax::remains::{Opening, Remains};
use crate::syntax::token::{Token, tokens};
use crate::syntax::tree::{self, StmtKind, Tree};

/// The program without the statements that have errors, and those errors. Unless there are none, the program is good only
/// for its variables. `has_parsed` says that the text had no syntax error.
pub fn as_far_as_possible(source: &Source, tree: &Tree, has_parsed: bool) -> (Program, Vec<Diagnostic>) {
    let mut program = Program::default();
    let mut checker = Checker::new(source, tree, &program);
    add_tree(&mut checker, &mut program);
    program.functions.append(&mut checker.unnamed);
    let mut errors = checker.finish(()).err().unwrap_or_default();
    if !has_parsed {
        // These depend on the paths through a function, and a broken statement may be a jump or a `return`.
        errors.retain(|error| !matches!(error.code, Some(Code::MissingReturn | Code::UsedTooEarly | Code::BadPhi)));
    }
    (program, errors)
}

/// The words in the statements that did not parse.
pub fn words<'a>(source: &'a Source, tree: &Tree) -> FxHashSet<&'a str> {
    let mut words = FxHashSet::default();
    for text in tree.skipped.iter().map(|&span| source.slice(span)) {
        let names = tokens(text).filter(|(token, _)| *token == Token::Name || token.is_contextual());
        words.extend(names.map(|(_, range)| &text[range]));
    }
    words
}

impl<'a> Checker<'a> {
    /// Checks code whose errors may be only echoes of one that has been reported. Its names still get their types.
    pub(super) fn quietly_if<T>(&mut self, is_quiet: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let reported = self.errors.len();
        let result = check(self);
        if is_quiet {
            self.errors.truncate(reported);
        }
        result
    }

    fn declare_all(&mut self, remains: &Remains) {
        for declared in &remains.names {
            self.declare(declared.name, declared.ty, declared.kind);
        }
    }

    pub(super) fn broken(&mut self, remains: &Remains) {
        let mark = self.scope.mark();
        self.declare_all(remains);
        for block in &remains.blocks {
            match remains.opening {
                Opening::Loop => self.loop_body(block),
                Opening::Nested => self.block(block),
                Opening::Function | Opening::Other => self.quietly_if(true, |checker| checker.block(block)),
            };
        }
        if matches!(remains.opening, Opening::Loop | Opening::Function) {
            self.scope.leave(mark);
        }
    }

    /// Finds the types in a function that has no place in the program, as its signature is broken or its name is taken.
    pub(super) fn define_unnamed(&mut self, stmt: &'a tree::Stmt) {
        let mut function = Function::new("".into(), stmt.span);
        self.quietly_if(true, |checker| match &stmt.kind {
            StmtKind::Func(func) => {
                function.returns = func.returns.map_or(Type::UNIT, |returns| returns.ty);
                checker.define_function(func, &mut function);
            }
            StmtKind::Broken(remains) => {
                checker.within(&mut function, Scope::default(), |checker, body| {
                    checker.declare_all(remains);
                    *body = remains.blocks.first().map(|block| checker.body(block)).unwrap_or_default();
                });
            }
            _ => {}
        });
        self.unnamed.push(function);
    }
}
