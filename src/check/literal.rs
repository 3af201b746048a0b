//! Literals, and how a bare one takes the type of its place.

use super::Checker;
use crate::diagnostic::{Code, Diagnostic, Help, Span, words};
use crate::ir::walk::deeper;
use crate::ir::{Arena, ExprId, Op, Scalar, Text, Traits, Type, read_integer};
use crate::syntax::token::{Literal, unescape};
use crate::syntax::tree::{self, ExprKind};

impl Checker<'_> {
    /// If the expression is bare, its literal with the strongest claim on the type: `2.5` beats `1`.
    #[inline(always)]
    pub(super) fn bareness(&mut self, mut expr: tree::ExprId) -> Option<Literal> {
        loop {
            match self.tree[expr].kind {
                ExprKind::Literal(literal) => return Some(literal),
                ExprKind::Negative(inner) | ExprKind::Parens(inner) => expr = inner,
                ExprKind::Call(list) => return self.bareness_of_call(list),
                _ => return None,
            }
        }
    }

    #[inline(never)]
    fn bareness_of_call(&mut self, list: tree::List) -> Option<Literal> {
        let (name, &[_, a, b]) = self.tree.split(list) else { return None };
        let name = self.tree[name].span;
        if self.text(name) != "select" {
            return None;
        }
        // Remembered, or a long chain of selects would be walked once for each link.
        if let Some(&known) = self.bare_selects.get(&name) {
            return known;
        }
        let found = deeper(|| Some(self.bareness(a)?.max(self.bareness(b)?)));
        self.bare_selects.insert(name, found);
        found
    }

    /// A literal, as the `wanted` type if it can be one. Otherwise it keeps its own, and its place reports that.
    pub(super) fn literal(&mut self, literal: Literal, text: &str, wanted: Option<Type>, span: Span) -> Option<ExprId> {
        let adapts = |ty: &Type| match literal {
            Literal::Integer => ty.is_number(),
            Literal::Float => ty.is_float(),
            Literal::Null => ty.is_ref(),
            _ => Some(ty.lane()) == own_type(literal),
        };
        let Some(ty) = wanted.filter(adapts).or(own_type(literal)) else { return self.typeless(literal, wanted, span) };
        let bits = match literal {
            Literal::True => Some(1),
            Literal::False | Literal::Null | Literal::String => Some(0),
            Literal::Integer if ty.is_integer() => ty.scalar.read(text),
            // An integer zero has no sign.
            Literal::Integer => {
                ty.scalar.read_float(&read_integer(text).map_or(text.into(), |value| value.to_string()))
            }
            Literal::Float => ty.scalar.read_float(text),
            Literal::Float32 => ty.scalar.read_float(&text[..text.len() - 1]),
        };
        match bits {
            Some(bits) if ty.is_integer() && text.bytes().any(|byte| byte == b'x' || byte == b'X') => {
                Some(self.ir.hex_constant(ty, bits, span))
            }
            Some(bits) => Some(self.ir.constant(ty, bits, span)),
            None => self.fail(out_of_range(text, ty.scalar, wanted.is_some(), span)),
        }
    }

    #[cold]
    fn typeless(&mut self, literal: Literal, wanted: Option<Type>, span: Span) -> Option<ExprId> {
        self.fail(match (literal, wanted) {
            (Literal::String, _) => Diagnostic::error(Code::Misplaced, "a string is not a value")
                .label(span, "only `print`, `assert` and `attr` take strings"),
            (_, Some(ty)) => Diagnostic::error(Code::TypeMismatch, format!("expected {ty}, found `null`"))
                .label(span, "only a reference can be null"),
            (_, None) => Diagnostic::error(Code::TypeMismatch, "nothing says what type this `null` has")
                .label(span, "a reference to what?")
                .help("write `let p: ref<int32> = null`, or `(ref<int32>)null`"),
        })
    }

    /// The text of the expression, if it is a string.
    pub(super) fn string(&mut self, expr: tree::ExprId) -> Option<Text> {
        let tree::Expr { kind: ExprKind::Literal(Literal::String), span } = self.tree[expr] else { return None };
        Some(unescape(self.text(span)).map(Text::from).unwrap_or_else(|escape| {
            let error = Diagnostic::error(Code::BadLiteral, format!("`{}` is not an escape", words::excerpt(&escape)));
            self.fail::<()>(
                error.label(span, "in this string").help(r#"there are \n, \r, \t, \0, \", \\ and \u{2713}"#),
            );
            "".into()
        }))
    }
}

/// The type of a literal whose place has no say.
pub fn own_type(literal: Literal) -> Option<Type> {
    Some(Type::of(match literal {
        Literal::Integer => Scalar::I32,
        Literal::Float => Scalar::F64,
        Literal::Float32 => Scalar::F32,
        Literal::True | Literal::False => Scalar::Bool,
        Literal::Null | Literal::String => return None,
    }))
}

/// The same bare expression, in each of `lanes`.
pub fn widen(ir: &mut Arena, expr: ExprId, lanes: u16) -> ExprId {
    let node = ir[expr];
    let ty = node.ty.with_lanes(lanes);
    match ir.view(expr) {
        _ if node.ty.is_vector() || node.ty.is_ref() || lanes == 1 => expr,
        (Op::Const(bits), _) if node.traits.contains(Traits::HEX) => ir.hex_constant(ty, bits.get(), node.span),
        (Op::Const(bits), _) => ir.constant(ty, bits.get(), node.span),
        (Op::Select, &[condition, a, b]) => {
            let [a, b] = deeper(|| [a, b].map(|branch| widen(ir, branch, lanes)));
            ir.add(Op::Select, &[condition, a, b], ty, node.span)
        }
        _ => expr,
    }
}

#[cold]
fn out_of_range(text: &str, ty: Scalar, has_place: bool, span: Span) -> Diagnostic {
    let text = words::excerpt(text);
    let error = Diagnostic::error(Code::LiteralRange, format!("{text} does not fit in {ty}"));
    if ty.is_float() {
        return error.label(span, "too large");
    }
    let (least, greatest) = ty.range();
    let wider = [Scalar::I64, Scalar::U64].into_iter().find(|wider| wider.read(&text).is_some());
    let help = wider.filter(|_| !has_place || ty == Scalar::I32).map(|wider| {
        Help::new(format!("a wider literal names its type: `({wider}){text}`")).fix(span, format!("({wider}){text}"))
    });
    error.label(span, format!("{ty} holds {least} to {greatest}")).advise(help)
}
