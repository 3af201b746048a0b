//! What must be known before lowering: the form of the loops, and each buffer's type, rank and direction.

use super::buffers::Buffer;
use super::{LoopBounds, Lowered, malformed, tokens, unsupported};
use crate::diagnostic::{Source, Span};
use crate::ir::{BinaryOp, Scalar, UnaryOp};
use crate::limits;
use crate::syntax::token::{self, Literal, Token};
use crate::syntax::tree::{ExprId, ExprKind, Tree};

/// A dump has no version, but the spelling of literals changed after loops did, and that of `&` before.
pub fn loop_bounds(source: &Source) -> Option<LoopBounds> {
    let (mut is_older, mut is_in_between) = (false, false);
    let (mut recent, mut in_header, mut last_name) = ([Token::End; 2], false, "");
    for (token, range) in token::tokens(&source.text) {
        match (recent, token) {
            (_, Token::Invalid) if tokens::suffixed(&source.text[range.clone()]).is_some() => {
                return Some(LoopBounds::Max);
            }
            (_, Token::Operator(BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor))
            | (_, Token::Prefix(UnaryOp::BitNot)) => is_in_between = true,
            ([Token::Type(_), Token::CloseParen], Token::Literal(Literal::Integer)) => is_older = true,
            // As a last value, a buffer's extent would be one too many.
            ([Token::Comma, Token::Name], Token::CloseParen) => is_older |= in_header && last_name.contains(".extent."),
            (_, Token::Name) => last_name = &source.text[range],
            _ => {}
        }
        in_header = matches!(token, Token::Loop(_))
            || in_header && !matches!(token, Token::Newline | Token::OpenParen)
            || matches!(recent[1], Token::Loop(_));
        recent = [recent[1], token];
    }
    (is_older && !is_in_between).then_some(LoopBounds::Extent)
}

/// The pipeline's buffers, in the order in which the dump first names them.
pub fn buffers<'a>(source: &'a Source, tree: &Tree) -> Lowered<Vec<Buffer<'a>>> {
    let text = |expr: &ExprId| source.slice(tree[*expr].span);
    let number = |expr: &ExprId| {
        let literal = if let ExprKind::Stated(_, literal) = tree[*expr].kind { literal } else { *expr };
        text(&literal).parse::<u32>().ok()
    };
    let mut found: Vec<Buffer> = Vec::new();
    for expr in tree.expressions() {
        let ExprKind::Call(list) = expr.kind else { continue };
        let (function, [first, rest @ ..]) = tree.split(list) else { continue };
        let described = text(first).trim_matches('"');
        let is_found = |name: &&str| found.iter().any(|buffer| buffer.name == *name);
        let name = match (text(&function), described.split_once(" buffer ")) {
            // A message may be any text, so only a name brings in a buffer.
            ("halide_error_bad_type" | "halide_error_bad_dimensions", Some((_, name))) => Some(name).filter(is_found),
            _ if !matches!(tree[*first].kind, ExprKind::Name) => None,
            (function, _) if function.starts_with("_halide_buffer_get_") => described.strip_suffix(".buffer"),
            ("_halide_buffer_init", _) => described.strip_suffix(".buffer"),
            _ => None,
        };
        let Some(name) = name else { continue };
        let position = found.iter().position(|buffer| buffer.name == name).unwrap_or_else(|| {
            found.push(Buffer::named(name, tree[*first].span));
            found.len() - 1
        });
        let buffer = &mut found[position];
        buffer.is_output |= described.starts_with("Output buffer ");
        let rank = match (text(&function), &rest.iter().map(number).collect::<Vec<_>>()[..]) {
            ("halide_error_bad_type", &[_, Some(code)]) => {
                buffer.element = Some(element(code & 0xff, code >> 8 & 0xff, expr.span)?);
                0
            }
            ("_halide_buffer_init", &[_, _, _, _, Some(code), Some(bits), Some(rank), ..]) => {
                buffer.element = Some(element(code, bits, expr.span)?);
                rank
            }
            ("halide_error_bad_dimensions", &[_, Some(rank)]) => rank,
            (_, &[Some(dimension)]) => dimension.saturating_add(1),
            _ => 0,
        };
        buffer.rank = buffer.rank.max(rank as usize);
        let rank = buffer.rank;
        if rank.max(found.len()) > limits::LIST_LENGTH {
            let message = format!("the dump has more buffers or dimensions than the limit of {}", limits::LIST_LENGTH);
            return Err(malformed(expr.span, message));
        }
    }
    Ok(found)
}

/// Halide's type codes are 0 for int, 1 for uint, 2 for float, 3 for a pointer and 4 for bfloat.
fn element(code: u32, bits: u32, span: Span) -> Lowered<Scalar> {
    let kind = ["int", "uint", "float"].get(code as usize);
    match (kind.and_then(|kind| Scalar::named(&format!("{kind}{bits}"))), code) {
        (Some(scalar), _) => Ok(scalar),
        (None, 2 | 4) => Err(unsupported::refusal(unsupported::HALF_FLOATS, span)),
        (None, _) => Err(unsupported::refusal(&format!("a buffer of type code {code} with {bits} bits"), span)),
    }
}
