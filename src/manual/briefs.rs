//! The short explanation of each word of the language and of each pass, for `:help`, completion and editors.
//!
//! What the tables of types, operators and passes know is taken from them. The rest is in the text files beside this
//! one, a paragraph for each word: `name: usage`, its meaning, and `example ==> what the REPL answers`. The tests hold
//! those to the lexer, the checker and the manual, and run every example.

use std::ops::Range;
use std::sync::LazyLock;

use serde::Serialize;

use crate::ir::intrinsic::Intrinsic;
use crate::ir::{Scalar, Type};
use crate::limits;
use crate::passes::{self, Pass};
use crate::syntax::token::{Token, spelled_type, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A word that starts or carries on a statement, in either form.
    Statement,
    /// Any other word of the grammar, such as `new` or `null`.
    Keyword,
    Type,
    BuiltIn,
    Pass,
}

#[derive(Clone, Debug, Serialize)]
pub struct Brief {
    pub name: String,
    pub kind: Kind,
    /// How it is written, on one line: `select(condition, a, b)`.
    pub usage: String,
    /// A sentence or a few, on one line, with code between backticks.
    pub meaning: String,
    pub example: Option<Example>,
}

/// A line to type into an empty session, and what that prints or the value that it shows.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub input: &'static str,
    pub output: &'static str,
}

impl Brief {
    fn new(name: &str, kind: Kind, usage: impl Into<String>, meaning: impl Into<String>) -> Brief {
        Brief { name: name.into(), kind, usage: usage.into(), meaning: meaning.into(), example: None }
    }

    /// Where in `usage` each parameter is: the items in the first parentheses after the name. A last `...` stands for
    /// any number more.
    pub fn parameters(&self) -> Vec<Range<usize>> {
        let after_name = self.usage.find(&self.name).unwrap_or(0);
        let Some((before, rest)) = self.usage[after_name..].split_once('(') else { return vec![] };
        let mut start = after_name + before.len() + 1;
        let mut ranges = Vec::new();
        for item in rest.split(')').next().unwrap_or_default().split(", ") {
            ranges.push(start..start + item.len());
            start += item.len() + ", ".len();
        }
        ranges
    }
}

/// Every word but those of which there is no end: vector types, `ref<T>`, `x4` and `sqrt_f32`.
pub fn briefs() -> &'static [Brief] {
    static ALL: LazyLock<Vec<Brief>> = LazyLock::new(|| {
        let mut all = read(include_str!("statements.txt"), Kind::Statement);
        all.extend(read(include_str!("keywords.txt"), Kind::Keyword));
        all.extend(Scalar::ALL.map(|scalar| of_type(scalar.name(), Type::of(scalar))));
        all.push(of_reference("ref", "ref<type>", "a scalar type, or another `ref`"));
        all.extend(read(include_str!("builtins.txt"), Kind::BuiltIn));
        all.extend(Intrinsic::all().filter_map(of_operator));
        all.extend(passes::names().filter_map(|name| Some(of_pass(name, passes::find(name)?))));
        all
    });
    &ALL
}

/// The explanation of a keyword, a type such as `uint8x16` or `ref<int32>`, a built-in or a pass.
pub fn brief(word: &str) -> Option<Brief> {
    if let Some(listed) = briefs().iter().find(|brief| brief.name == word) {
        return Some(listed.clone());
    }
    if let Some(ty) = named_type(word) {
        return Some(of_type(word, ty));
    }
    match Intrinsic::named(word)? {
        Intrinsic::Broadcast(Some(lanes)) if (2..=limits::LANES.into()).contains(&lanes) => {
            let meaning = format!("The value in each of {lanes} lanes, or a vector {lanes} times over.");
            Some(Brief::new(word, Kind::BuiltIn, format!("{word}(value)"), meaning))
        }
        Intrinsic::Builtin(builtin, Some(float)) => {
            let plain = brief(builtin.row().name)?;
            let meaning = format!("{} With this suffix it takes only {float}.", plain.meaning);
            Some(Brief::new(word, Kind::BuiltIn, plain.usage.replacen(&plain.name, word, 1), meaning))
        }
        _ => None,
    }
}

/// What a pass needs to find in a program if it is to change it, worded to follow "It looks for".
pub fn looks_for(pass: &Pass) -> Option<&'static str> {
    include_str!("targets.txt").lines().find_map(|line| line.strip_prefix(pass.name)?.strip_prefix(": "))
}

fn read(text: &'static str, kind: Kind) -> Vec<Brief> {
    let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
    let mut briefs = Vec::new();
    for [heading, meaning, example] in lines.as_chunks().0 {
        let (name, usage) = heading.split_once(": ").expect("a paragraph starts with `name: usage`");
        let (input, output) = example.split_once(" ==> ").expect("a paragraph ends with `example ==> answer`");
        briefs.push(Brief { example: Some(Example { input, output }), ..Brief::new(name, kind, usage, *meaning) });
    }
    briefs
}

fn named_type(word: &str) -> Option<Type> {
    let (mut inner, mut refs) = (word, 0);
    while let Some(element) = inner.strip_prefix("ref<").and_then(|rest| rest.strip_suffix('>'))
        && refs < limits::REF_DEPTH
    {
        (inner, refs) = (element, refs + 1);
    }
    let (Token::Type(scalar), range) = tokens(inner).next()? else { return None };
    let ty = spelled_type(scalar, inner);
    (range.len() == inner.len() && (refs == 0 || !ty.is_vector())).then_some(Type { refs, ..ty })
}

fn of_type(name: &str, ty: Type) -> Brief {
    if ty.is_ref() {
        return of_reference(name, name, &format!("`{}`", ty.element()));
    }
    let (scalar, bits) = (ty.scalar, ty.scalar.bits());
    let meaning = if ty.is_vector() {
        format!(
            "A vector of {0} lanes, each `{scalar}`. Operators work lane by lane. `x{0}(value)` makes one, and so does a \
             load with a vector index.",
            ty.lanes
        )
    } else if scalar == Scalar::Bool {
        "`true` or `false`, also spelled `uint1`. No number converts to it: compare, as in `n != 0`.".into()
    } else if scalar.is_float() {
        let literal = if scalar == Scalar::F32 { "1.5f" } else { "1.5" };
        format!("An IEEE 754 float of {bits} bits, such as `{literal}`. `{scalar}(value)` converts to it.")
    } else {
        let (least, greatest) = scalar.range();
        format!(
            "An integer of {bits} bits, from {least} to {greatest}. Its arithmetic wraps. `{scalar}(value)` converts to it."
        )
    };
    Brief::new(name, Kind::Type, name, meaning)
}

fn of_reference(name: &str, usage: &str, element: &str) -> Brief {
    let meaning = format!(
        "A reference to a buffer whose elements are {element}. It comes from `new` or a buffer's name, may be `null`, \
         and takes one flat index."
    );
    Brief::new(name, Kind::Type, usage, meaning)
}

/// `bitwise_and`, `strict_add` and their kind.
fn of_operator((name, intrinsic): (&str, Intrinsic)) -> Option<Brief> {
    let Intrinsic::Binary(op) = intrinsic else { return None };
    let plain = match op.symbol() {
        symbol if symbol == name => return None,
        symbol @ ("min" | "max") => format!("{symbol}(a, b)"),
        symbol => format!("a {symbol} b"),
    };
    Some(Brief::new(name, Kind::BuiltIn, format!("{name}(a, b)"), format!("Another name for `{plain}`.")))
}

/// `name` may be the pass's alias. The usage is the fullest that the pass has.
fn of_pass(name: &str, pass: &Pass) -> Brief {
    let usage = pass.usage.last().unwrap_or(&pass.name).replacen(pass.name, name, 1);
    let target = looks_for(pass).map(|target| format!(" It looks for {target}.")).unwrap_or_default();
    Brief::new(name, Kind::Pass, usage, format!("{}{target}", pass.summary()))
}
