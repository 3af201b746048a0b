//! Calls, of the program's functions and of everything else that is written like one.

use super::Checker;
use super::literal::widen;
use crate::diagnostic::{Code, Diagnostic, Help, Span, words};
use crate::ir::intrinsic::Intrinsic;
use crate::ir::{Class, ExprId, Exprs, FuncId, Op, Scalar, Type, Var, VarKind};
use crate::limits;
use crate::syntax::habits::names;
use crate::syntax::tree;

/// What is called like a function, but has no value.
const STATEMENTS: [&str; 2] = ["print", "assert"];

/// The names that a program can call without defining them.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    Intrinsic::all().map(|named| named.0).chain(STATEMENTS)
}

/// Whether no function may have this name. One may replace any other intrinsic, which passes never add calls of, so
/// a new intrinsic breaks no program.
pub fn is_reserved(name: &str) -> bool {
    let is_core = match Intrinsic::named(name) {
        Some(Intrinsic::Choice(_) | Intrinsic::Ramp | Intrinsic::Broadcast(Some(_)) | Intrinsic::BitNot) => true,
        Some(Intrinsic::Binary(_)) => !name.starts_with("strict_"),
        _ => false,
    };
    is_core || name == "attr" || STATEMENTS.contains(&name)
}

impl Checker<'_> {
    pub(super) fn call(&mut self, list: tree::List, wanted: Option<Type>, span: Span) -> Option<ExprId> {
        let (head, args) = self.tree.split(list);
        let name_span = self.tree[head].span;
        let name = self.text(name_span);
        self.within_list_limit(args.len(), name_span)?;
        if let Some(&callee) = self.function_ids.get(name) {
            return self.call_function(callee, name, args, span);
        }
        if STATEMENTS.contains(&name) {
            let error = Diagnostic::error(Code::Misplaced, format!("`{name}` is a statement, and has no value"));
            return self.fail(error.label(span, "a value is needed here"));
        }
        let Some(intrinsic) = Intrinsic::named(name) else { return self.unknown_function(name_span) };
        if let Some(arity) = intrinsic.arity().filter(|&arity| arity != args.len()) {
            return self.fail(wrong_count(name, arity, args.len(), span));
        }
        match intrinsic {
            Intrinsic::Binary(op) if is_reserved(name) => self.binary(op, args[0], args[1], span),
            Intrinsic::Choice(op) => self.choice(op, name, args, wanted.filter(|_| op == Op::Select), span),
            Intrinsic::Ramp => self.ramp(args, span),
            Intrinsic::Broadcast(Some(_)) => {
                self.lane_count(&name[1..], name_span)?;
                self.intrinsic(intrinsic, name, args, span)
            }
            _ => self.intrinsic(intrinsic, name, args, span),
        }
    }

    fn unknown_function(&mut self, span: Span) -> Option<ExprId> {
        let name = self.text(span);
        if self.has_said_enough() || self.doubtful.contains(name) {
            return None;
        }
        let known = self.function_ids.keys().map(|name| &**name).chain(built_in_names().map(|name| -> &str { name }));
        let help = match self.scope.get(name).flatten() {
            Some(var) if self.ir[var].ty.is_ref() => {
                Some(Help::new(format!("`{name}` is a buffer; index it with `{name}[...]`")))
            }
            _ if let Some(advice) = names::function_suggestion(name) => match names::foreign_type(name) {
                Some(ty) => Some(Help::new(advice).fix(span, ty.name())),
                None => Some(Help::new(advice)),
            },
            _ => Help::respelling(span, name, known),
        };
        let error =
            Diagnostic::error(Code::UnknownFunction, format!("there is no function `{}`", words::excerpt(name)));
        self.fail(error.label(span, "not defined").advise(help))
    }

    fn call_function(&mut self, callee: FuncId, name: &str, args: &[tree::ExprId], span: Span) -> Option<ExprId> {
        let signature = &self.signatures[callee.index()];
        let returns = signature.returns;
        if args.len() != signature.params.len() {
            let has_default = signature.params.get(args.len()).is_some_and(|param| param.1);
            let error =
                wrong_count(name, signature.params.len(), args.len(), span).label(signature.name, "defined here");
            return self
                .fail(error.maybe_help(has_default.then(|| "a default applies only where a run starts".into())));
        }
        let check = |(position, &arg): (usize, &tree::ExprId)| {
            let param = self.signatures[callee.index()].params[position].0.clone();
            self.argument(arg, &param)
        };
        let checked: Vec<_> = args.iter().enumerate().map(check).collect();
        let checked: Exprs = checked.into_iter().collect::<Option<_>>()?;
        Some(self.ir.add(Op::Call(callee), &checked, returns, span))
    }

    fn argument(&mut self, arg: tree::ExprId, param: &Var) -> Option<ExprId> {
        let VarKind::Buffer { rank } = param.kind else {
            return self.expect(arg, param.ty, param.span, "this argument");
        };
        let checked = self.value(arg, Some(param.ty))?;
        let describe = |rank: u16, ty: Type| {
            format!("a buffer of {} with {}", ty.element(), words::count(rank.into(), "dimension"))
        };
        let found = match self.ir.as_var(checked).map(|var| &self.ir[var]) {
            Some(var) if (var.kind, var.ty) == (param.kind, param.ty) => return Some(checked),
            Some(&Var { kind: VarKind::Buffer { rank }, ty, .. }) => describe(rank, ty),
            _ => self.ir[checked].ty.to_string(),
        };
        let help = found
            .starts_with("ref")
            .then(|| format!("a reference has no shape; declare `{}: {}`", param.name, param.ty));
        let error = Diagnostic::error(
            Code::TypeMismatch,
            format!("`{}` must be the name of {}", param.name, describe(rank, param.ty)),
        )
        .label(self.tree[arg].span, format!("this is {found}"))
        .label(param.span, "declared here");
        self.fail(error.maybe_help(help))
    }

    /// `select` or `if_then_else`.
    fn choice(
        &mut self,
        op: Op,
        name: &str,
        args: &[tree::ExprId],
        wanted: Option<Type>,
        span: Span,
    ) -> Option<ExprId> {
        let condition = self.value(args[0], None);
        let mut branches: [ExprId; 2] = self.alike(args[1], args[2], wanted, name)?.into();
        let (condition, lanes) = (condition?, self.require(Class::Bools, condition?, name)?.lanes);
        if self.bareness(args[1]).is_some() && self.bareness(args[2]).is_some() {
            branches = branches.map(|branch| widen(&mut self.ir, branch, lanes));
        }
        let ty = self.ir[branches[0]].ty;
        if lanes == 1 || lanes == ty.lanes {
            return Some(self.ir.add(op, &[condition, branches[0], branches[1]], ty, span));
        }
        let at = self.tree[args[1]].span;
        let error = Diagnostic::error(
            Code::TypeMismatch,
            format!("the condition has {lanes} lanes, but the branches are {ty}"),
        )
        .label(self.tree[args[0]].span, format!("this is {}", self.ir[condition].ty))
        .label(at, format!("this is {ty}"));
        self.fail(error.advise(self.conversion_help(at, ty, ty.with_lanes(lanes))))
    }

    fn lane_count(&mut self, digits: &str, span: Span) -> Option<u16> {
        let lanes = digits.parse().ok().filter(|lanes| (2..=limits::LANES).contains(lanes));
        lanes.or_else(|| {
            let message = format!("the number of lanes must be a literal, from 2 to the limit of {}", limits::LANES);
            self.fail(Diagnostic::error(Code::Limit, message).label(span, "not such a number"))
        })
    }

    fn ramp(&mut self, args: &[tree::ExprId], span: Span) -> Option<ExprId> {
        let (base, stride) = self.alike(args[0], args[1], None, "ramp")?;
        self.require(Class::Numbers, base, "ramp")?;
        let count = self.tree[self.tree.without_parens(args[2])].span;
        let digits = Scalar::U16.read(self.text(count)).map_or(String::new(), |lanes| lanes.to_string());
        let lanes = self.lane_count(&digits, count)?;
        let count = self.ir.integer(Type::INT32, lanes.into(), count);
        self.apply(Intrinsic::Ramp, "ramp", &[base, stride, count], None, span)
    }
}

pub fn wrong_count(name: &str, wanted: usize, given: usize, span: Span) -> Diagnostic {
    Diagnostic::error(Code::ArgumentCount, format!("`{name}` takes {}", words::count(wanted, "argument")))
        .label(span, format!("this gives {given}"))
}
