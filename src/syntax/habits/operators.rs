//! Habits that show at the token where the parser stopped.

use super::names::foreign_type;
use super::{Advice, Statement, advise};
use crate::syntax::token::Token;

const CHOOSE: &str = "write `select(c, a, b)`, or `if_then_else(c, a, b)` to evaluate only one";

pub fn at_error(statement: &Statement) -> Option<Advice> {
    let error = statement.error;
    let found = statement.word(error);
    let before = error.checked_sub(1);
    let previous = before.map_or("", |before| statement.word(before));
    let after_operand = before.is_some_and(|before| statement.token(before).ends_operand());
    let respell = |foreign: &str, own: &str| advise(format!("there is no `{foreign}`"), format!("write `{own}`"));
    match (previous, found) {
        _ if found.starts_with("#include") => advise("there is no `#include`", "remove the line"),
        _ if found.starts_with("#define") => advise("there is no `#define`", "write `let name = ...`"),
        _ if found.starts_with('#') => advise("`#` does not start a comment", "write `// ...` or `/* ... */`"),
        ("+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>" | "&&" | "||", "=") => compound(statement),
        ("+", "+") | ("-", "-") => step(found, statement.text(0..error - 1).filter(|_| error + 1 == statement.len())),
        ("", "+") if statement.word(1) == "+" => step(found, statement.text(2..statement.len())),
        ("==" | "!=", "=") => respell(&format!("{previous}="), previous),
        ("<", ">") => respell("<>", "!="),
        (_, "=") if matches!(statement.token(0), Token::If | Token::While) && after_operand => {
            advise("`=` assigns; it does not compare", "write `==`, `<=` or `>=`")
        }
        ("*", "*") => advise("there is no `**`", "write `pow(a, b)` for floats, or multiply"),
        (_, "?") => advise("there is no `c ? a : b`", CHOOSE),
        (_, "if") if after_operand && statement.find("else", error).is_some() => {
            advise("there is no `a if c else b`", CHOOSE)
        }
        (_, "and") => respell("and", "&&"),
        (_, "or") => respell("or", "||"),
        ("not", _) => respell("not", "!"),
        (_, "as") => advise("a cast is written like a call", "write `float32(x)`"),
        ("f", _) if found.starts_with('"') => advise("there are no format strings", "write `print(\"x is\", x)`"),
        ("=", "[") => advise("there are no list literals", "write `allocate a[int32 * 3]`, then store each element"),
        ("=" | "(" | "," | "" | "return", "*") if statement.token(error + 1) == Token::Name => {
            advise("a reference is read by indexing it", format!("write `{}[0]`", statement.word(error + 1)))
        }
        ("=" | "(" | ",", "&") => advise("there is no `&x`", "a buffer's name is already a reference to it"),
        (")", _) => cast(statement),
        _ => None,
    }
}

/// `x += e`
fn compound(statement: &Statement) -> Option<Advice> {
    let operator = statement.error - 1;
    let symbol = statement.word(operator);
    let target = statement.text(0..operator)?;
    let value = statement.operand(statement.error + 1..statement.len()).unwrap_or("...".into());
    advise(format!("there is no `{symbol}=`"), format!("write `{target} = {target} {symbol} {value}`"))
}

/// `x++`. There is no `target` if it is part of a larger expression.
fn step(sign: &str, target: Option<String>) -> Option<Advice> {
    let fix = match target.filter(|target| !target.contains('=')) {
        Some(target) => format!("write `{target} = {target} {sign} 1`"),
        None => format!("write `i = i {sign} 1` as a statement of its own"),
    };
    advise(format!("there is no `{sign}{sign}`"), fix)
}

/// `(float)n`, where `float` has been read as a variable.
fn cast(statement: &Statement) -> Option<Advice> {
    let error = statement.error;
    let ty = foreign_type(statement.word(error.checked_sub(2)?))?;
    let end_of_brackets = |open: usize| matches!(statement.word(open), "(" | "[").then(|| statement.closer(open))?;
    let operand = match end_of_brackets(error) {
        Some(close) => error + 1..close,
        None => error..end_of_brackets(error + 1).unwrap_or(error) + 1,
    };
    advise("a cast is written like a call", format!("write `{ty}({})`", statement.text(operand)?))
}
