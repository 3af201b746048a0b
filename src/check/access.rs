//! Loads and stores.

use super::Checker;
use crate::diagnostic::{Code, Diagnostic, Span, words};
use crate::ir::{ExprId, Exprs, Store, Type, VarId, VarKind};
use crate::syntax::tree::{self, ExprKind};

/// `buffer[indices]`, and the lanes of it that count.
struct Access {
    buffer: VarId,
    indices: Exprs,
    predicate: Option<ExprId>,
}

impl Checker<'_> {
    pub(super) fn load(&mut self, place: tree::ExprId, predicate: Option<tree::ExprId>, span: Span) -> Option<ExprId> {
        let Access { buffer, indices, predicate } = self.access(place, predicate)?;
        Some(self.ir.load(buffer, &indices, predicate, span))
    }

    pub(super) fn store(
        &mut self,
        place: tree::ExprId,
        predicate: Option<tree::ExprId>,
        value: tree::ExprId,
    ) -> Option<Store> {
        let Some(Access { buffer, indices, predicate }) = self.access(place, predicate) else {
            return self.check_for_errors(value);
        };
        let target = self.tree[place].span;
        let ty = self.ir[buffer].ty.element().with_lanes(self.ir.widest(&indices));
        let value = self.expect(value, ty, target, "the stored value")?;
        Some(Store { predicate, buffer, indices, value, target })
    }

    /// Reports the errors in an expression whose place is itself wrong. A literal is not to blame for having no place.
    pub(super) fn check_for_errors<T>(&mut self, expr: tree::ExprId) -> Option<T> {
        if self.bareness(expr).is_none() {
            self.expr(expr, None);
        }
        None
    }

    /// The name of a buffer or of a reference.
    pub(super) fn buffer(&mut self, expr: tree::ExprId, verb: &str) -> Option<VarId> {
        let tree::Expr { kind, span } = self.tree[self.tree.without_parens(expr)];
        if !matches!(kind, ExprKind::Name) {
            let error =
                Diagnostic::error(Code::NotABuffer, format!("only a name can be {verb}")).label(span, "not a name");
            return self.fail(error.help(format!("give it one first: `let p = {}`", words::excerpt(self.text(span)))));
        }
        let var = self.resolve(span)?;
        if self.ir[var].ty.is_ref() {
            return Some(var);
        }
        let error = Diagnostic::error(
            Code::NotABuffer,
            format!("`{}` is not a buffer, so it cannot be {verb}", self.ir[var].name),
        )
        .label(span, format!("this is {}", self.ir[var].ty))
        .label(self.ir[var].span, "defined here");
        self.fail(error)
    }

    fn access(&mut self, place: tree::ExprId, predicate: Option<tree::ExprId>) -> Option<Access> {
        let tree::Expr { kind, span } = self.tree[place];
        let ExprKind::Index(list) = kind else {
            let error = Diagnostic::error(Code::Misplaced, "only a load or a store can have a predicate");
            return self
                .fail(error.label(span, "not of the form `b[i]`").help("to choose a value, write `select(c, a, b)`"));
        };
        let (base, written) = self.tree.split(list);
        self.reject_double_index(base, written, span)?;
        let buffer = self.buffer(base, "indexed");
        let mut lanes = 1;
        let mut indices = Exprs::new();
        written.iter().filter_map(|&index| self.index(index, &mut lanes)).for_each(|index| indices.push(index));
        let predicate = match predicate {
            Some(predicate) => Some(self.condition(predicate, lanes, span)?),
            None => None,
        };
        let buffer = buffer.filter(|_| indices.len() == written.len())?;
        self.check_rank(buffer, indices.len(), span)?;
        if lanes > 1 && self.ir[buffer].ty.element().is_ref() {
            let error = Diagnostic::error(Code::WrongOperand, "there are no vectors of references");
            return self.fail(error.label(span, "this buffer needs a scalar index"));
        }
        Some(Access { buffer, indices, predicate })
    }

    /// `a[i][j]`, where `a` holds no references.
    fn reject_double_index(&mut self, base: tree::ExprId, outer: &[tree::ExprId], span: Span) -> Option<()> {
        let ExprKind::Index(list) = self.tree[base].kind else { return Some(()) };
        let (name, inner) = self.tree.split(list);
        let name = self.text(self.tree[name].span);
        // A free name will become a buffer of numbers.
        if self.scope.get(name).flatten().map_or(self.free_names.is_none(), |var| self.ir[var].ty.refs > 1) {
            return Some(());
        }
        let indices = words::joined(
            outer.iter().chain(inner).map(|&index| words::excerpt(self.text(self.tree[index].span))),
            ", ",
        );
        let error = Diagnostic::error(Code::OtherLanguage, "all the indices go in one pair of brackets")
            .label(span, "indexed twice")
            .help(format!("write `{name}[{indices}]`: the index that varies fastest comes first"));
        self.fail(error)
    }

    /// An int32, or a vector of them with as many lanes as any other vector index has.
    fn index(&mut self, index: tree::ExprId, lanes: &mut u16) -> Option<ExprId> {
        let checked = self.value(index, Some(Type::INT32))?;
        let (found, span) = (self.ir[checked].ty, self.tree[index].span);
        let wanted = Type::INT32.with_lanes(if found.is_vector() && *lanes > 1 { *lanes } else { found.lanes });
        if found == wanted {
            *lanes = found.lanes.max(*lanes);
            return Some(checked);
        }
        let error = Diagnostic::error(Code::TypeMismatch, format!("this index must be {wanted}, but it is {found}"));
        self.fail(error.label(span, format!("this is {found}")).advise(self.conversion_help(span, found, wanted)))
    }

    /// A bool, or one for each of the `lanes` of what is written at `subject`.
    fn condition(&mut self, condition: tree::ExprId, lanes: u16, subject: Span) -> Option<ExprId> {
        let checked = self.value(condition, None)?;
        let (found, wanted) = (self.ir[checked].ty, Type::BOOL.with_lanes(lanes));
        if found == Type::BOOL || found == wanted {
            return Some(checked);
        }
        let span = self.tree[condition].span;
        let error = Diagnostic::error(Code::TypeMismatch, format!("the predicate must be {wanted}, but it is {found}"))
            .label(span, format!("this is {found}"))
            .label(subject, format!("this has {}", words::count(lanes.into(), "lane")));
        self.fail(error.advise(self.conversion_help(span, found, wanted)))
    }

    fn check_rank(&mut self, buffer: VarId, count: usize, span: Span) -> Option<()> {
        let var = &self.ir[buffer];
        let rank = if let VarKind::Buffer { rank } = var.kind { usize::from(rank).max(1) } else { 1 };
        if count == 1 || count == rank {
            return Some(());
        }
        let takes = if rank == 1 { "1 index".into() } else { format!("{rank} indices, or 1 flat index") };
        let reason = match var.kind {
            VarKind::Buffer { rank } => format!("it has {}", words::count(rank.into(), "dimension")),
            _ => "it is a reference, which is indexed flat".into(),
        };
        let error = Diagnostic::error(Code::IndexCount, format!("`{}` takes {takes}", var.name))
            .label(span, format!("this has {}", words::count(count, "index")))
            .label(var.span, reason);
        self.fail(error)
    }
}
