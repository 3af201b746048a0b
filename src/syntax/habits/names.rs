//! Other languages' names for types, values and functions.

use crate::diagnostic::{Help, Span, words};
use crate::ir::Scalar;

/// The type that another language's name for it stands for.
pub fn foreign_type(name: &str) -> Option<Scalar> {
    let sized = |prefix: &str, full: &str| Scalar::named(&format!("{full}{}", name.strip_prefix(prefix)?));
    match name {
        "int" => Some(Scalar::I32),
        "long" => Some(Scalar::I64),
        "short" => Some(Scalar::I16),
        "char" | "byte" => Some(Scalar::U8),
        "unsigned" | "uint" => Some(Scalar::U32),
        "float" => Some(Scalar::F32),
        "double" => Some(Scalar::F64),
        "boolean" => Some(Scalar::Bool),
        _ => name
            .strip_suffix("_t")
            .and_then(Scalar::named)
            .or(sized("i", "int"))
            .or(sized("u", "uint"))
            .or(sized("f", "float")),
    }
}

pub fn type_suggestion(name: &str, span: Span) -> Help {
    let names = Scalar::ALL.map(Scalar::name);
    let suggestion =
        foreign_type(name).map(|ty| Help::write(span, ty.name())).or_else(|| Help::respelling(span, name, names));
    suggestion.unwrap_or_else(|| Help::new(format!("the scalar types are {}", words::list(names, "and"))))
}

/// The word that means here what `name` does elsewhere.
pub fn own_word(name: &str) -> Option<&'static str> {
    match name {
        "True" => Some("true"),
        "False" => Some("false"),
        "None" | "NULL" | "nullptr" | "nil" => Some("null"),
        _ => None,
    }
}

/// What to write for a name that is undefined here but means something elsewhere.
pub fn value_suggestion(name: &str) -> Option<String> {
    Some(match name {
        _ if let Some(word) = own_word(name) => format!("write `{word}`"),
        "goto" => "a jump names its target: `goto LABEL`".into(),
        "pass" => "a block may be empty: `{ }`".into(),
        _ if name.ends_with(".length") || name.ends_with(".size") || name.ends_with(".shape") => EXTENTS.into(),
        _ => return None,
    })
}

/// The same for a function.
pub fn function_suggestion(name: &str) -> Option<String> {
    Some(match (name, name.split_once('.')) {
        ("printf" | "println" | "puts", _) => "write `print(\"text\", value)`".into(),
        ("malloc" | "calloc", _) => "write `new int32[n]`, or `allocate b[int32 * n]`".into(),
        ("len" | "sizeof", _) => EXTENTS.into(),
        ("clamp", _) => "write `max(min(x, high), low)`".into(),
        (_, Some(("math" | "Math" | "np" | "numpy", _))) => "there are no modules; write `sqrt(x)` and so on".into(),
        _ if let Some(advice) = super::jumps::phi_suggestion(name) => advice,
        _ => format!("to convert, write `{}(...)`", foreign_type(name)?),
    })
}

const EXTENTS: &str = "a buffer parameter names its extents: `b: int32[n]`";
