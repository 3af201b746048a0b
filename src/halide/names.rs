//! What an editor needs of a dump, even of one that cannot be imported: its tokens, and the types of its names.

use super::{Hints, LoopBounds, Lowered, Lowering, Value, tokens};
use crate::diagnostic::{Diagnostic, Source};
use crate::ir::{Text, Var, VarKind};
use crate::syntax::tree::{self, StmtKind};
use crate::syntax::{self, Spanned};

pub fn tokens(source: &Source, is_whole: bool) -> Vec<Spanned> {
    if is_whole { tokens::respell(source).unwrap_or_default() } else { tokens::respell_loosely(source) }
}

/// A variable for each name whose type the dump shows, placed at some mention of that name. Unlike the imported
/// program, this has the names that stand for a literal or for another name.
pub fn variables(source: &Source, tokens: &[Spanned], hints: &Hints) -> Vec<Var> {
    let tree = syntax::recover_tokens(source, tokens);
    // No type depends on the form of the loops.
    let Ok(mut lowering) = Lowering::new(source, &tree, hints.alone(), LoopBounds::Extent) else { return vec![] };
    lowering.definitions = Some(vec![]);
    let _ = lowering.block(lowering.pipeline.body);
    let mut definitions = Vec::new();
    for (span, value) in lowering.definitions.take().into_iter().flatten() {
        let (ty, kind) = match value {
            Value::Number(number) => (lowering.ir[number].ty, VarKind::Let),
            Value::Pointer(buffer) if !lowering.types.is_guessed(lowering.buffers[buffer].name) => {
                let var = lowering.buffer_var(buffer);
                (lowering.ir[var].ty, lowering.ir[var].kind)
            }
            _ => continue,
        };
        definitions.push(Var { name: Text::from(source.slice(span)), ty, kind, span });
    }

    let ir = &lowering.ir;
    let mut variables: Vec<Var> = lowering.state.scalars.iter().map(|scalar| ir[scalar.1].clone()).collect();
    variables
        .extend(ir.vars().iter().filter(|var| matches!(var.kind, VarKind::Loop | VarKind::Buffer { .. })).cloned());
    variables.extend(definitions);
    variables
}

impl<'a> Lowering<'a> {
    /// An import stops at an error. A search for types goes on, into the blocks of a statement that is not understood.
    pub(super) fn pass_over(&mut self, stmt: &'a tree::Stmt, error: Diagnostic) -> Lowered<()> {
        if self.definitions.is_none() {
            return Err(error);
        }
        // Unbound, a name would be taken for an int32 argument.
        let (names, blocks): (Vec<_>, Vec<_>) = match &stmt.kind {
            StmtKind::Let { binding, .. } => (vec![binding.name], vec![]),
            StmtKind::Allocate { name, .. } => (vec![*name], vec![]),
            StmtKind::For { var, body, .. } => (vec![*var], vec![body]),
            StmtKind::If { arms, otherwise } => (vec![], arms.iter().map(|arm| &arm.1).chain(otherwise).collect()),
            StmtKind::Broken(remains) => {
                (remains.names.iter().map(|it| it.name).collect(), remains.blocks.iter().collect())
            }
            _ => (vec![], vec![]),
        };
        for name in names {
            self.bind(self.source.slice(name), Value::Nothing);
        }
        blocks.into_iter().try_for_each(|block| self.nested(block).map(drop))
    }
}
