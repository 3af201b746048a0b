//! How types, literals and names are written in C. No text of the user's gets there but through this file.

use crate::ir::{Scalar, Type};

const LONGEST_NAME: usize = 40;
const LONGEST_COMMENT: usize = 80;

pub fn scalar(ty: Scalar) -> &'static str {
    ["u1", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"][ty as usize]
}

/// An unsigned type that C does not promote to `int`, and so one in which overflow is defined.
pub fn wrapping(ty: Scalar) -> &'static str {
    if ty.bits() <= 32 { "u32" } else { "u64" }
}

/// The size in C, where the lanes of a vector are a power of two.
pub fn bytes(ty: Type) -> usize {
    ty.storage().bytes() * usize::from(ty.lanes).next_power_of_two()
}

pub fn literal(ty: Scalar, bits: u64) -> String {
    let suffix = if ty == Scalar::F32 { "f" } else { "" };
    match ty {
        _ if ty.is_float() => match ty.float(bits) {
            value if value.is_nan() => format!("__builtin_nan{suffix}(\"\")"),
            value if value.is_infinite() => format!("{}__builtin_inf{suffix}()", if value < 0.0 { "-" } else { "" }),
            _ => ty.show(bits) + suffix,
        },
        // C has no negative literals, and these have no positive counterpart.
        Scalar::I32 | Scalar::I64 if ty.integer(bits) == ty.range().0 => format!("INT{}_MIN", ty.bits()),
        Scalar::I64 => format!("{}ll", ty.integer(bits)),
        Scalar::U32 => format!("{bits}u"),
        Scalar::U64 => format!("{bits}ull"),
        _ => ty.integer(bits).to_string(),
    }
}

/// A value as the 64 bits in which the host holds it.
pub fn to_word(ty: Scalar, value: &str) -> String {
    if ty.is_float() { format!("bits_of_{}({value})", scalar(ty)) } else { format!("(u64){value}") }
}

pub fn from_word(ty: Scalar, word: &str) -> String {
    if ty.is_float() { format!("{}_of_bits({word})", scalar(ty)) } else { format!("({}){word}", scalar(ty)) }
}

/// The start of a C name. In lower case and with a number after it, it is no keyword or macro.
pub fn identifier(name: &str) -> String {
    let kept = name.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).chars().take(LONGEST_NAME);
    let kept: String = kept.map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' }).collect();
    if kept.is_empty() { "v".into() } else { kept }
}

/// Without `*`, `\` and `?`, nothing can end the comment or join lines.
pub fn comment(text: &str) -> String {
    let is_safe = |c: char| c == ' ' || c.is_ascii_graphic() && !matches!(c, '*' | '\\' | '?');
    format!("/* {} */", String::from_iter(text.chars().take(LONGEST_COMMENT).map(|c| if is_safe(c) { c } else { '.' })))
}

pub fn is_atom(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-'))
}

/// An expression without the brackets around the whole of it.
pub fn bare(text: &str) -> &str {
    let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else { return text };
    let depth = inner.chars().try_fold(0u32, |depth, c| match c {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    if depth.is_some() { inner } else { text }
}

pub fn call(function: &str, args: &[impl AsRef<str>]) -> String {
    format!("{function}({})", Vec::from_iter(args.iter().map(|arg| bare(arg.as_ref()))).join(", "))
}
