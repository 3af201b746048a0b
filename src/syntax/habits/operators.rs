//! Habits that show at the token where the parser stopped.

use std::ops::Range;

use super::names::foreign_type;
use super::{Advice, Statement, advise, replacing};
use crate::ir::intrinsic::Intrinsic;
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
        _ if let Some(comment) = found.strip_prefix('#') => {
            let advice = advise("`#` does not start a comment", "write `// ...` or `/* ... */`");
            replacing(error..error + 1, format!("//{}", comment.trim_end()), advice)
        }
        ("+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>" | "&&" | "||", "=") => compound(statement),
        ("+", "+") | ("-", "-") => step(statement, if error + 1 == statement.len() { 0..error - 1 } else { 0..0 }),
        ("", "+") if statement.word(1) == "+" => step(statement, 2..statement.len()),
        ("==" | "!=", "=") => replacing(error - 1..error + 1, previous, respell(&format!("{previous}="), previous)),
        ("<", ">") => replacing(error - 1..error + 1, "!=", respell("<>", "!=")),
        (_, "=") if matches!(statement.token(0), Token::If | Token::While) && after_operand => {
            let advice = advise("`=` assigns; it does not compare", "write `==`, `<=` or `>=`");
            match statement.word(error + 1) {
                order @ ("<" | ">") => replacing(error..error + 2, format!("{order}="), advice),
                _ => replacing(error..error + 1, "==", advice),
            }
        }
        ("*", "*") => advise("there is no `**`", "write `pow(a, b)` for floats, or multiply"),
        (_, "?") => advise("there is no `c ? a : b`", CHOOSE),
        (_, "if") if after_operand && statement.find("else", error).is_some() => {
            advise("there is no `a if c else b`", CHOOSE)
        }
        (_, "and") => replacing(error..error + 1, "&&", respell("and", "&&")),
        (_, "or") => replacing(error..error + 1, "||", respell("or", "||")),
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

/// Whether these tokens are a variable or an element, and so can be assigned.
fn is_place(statement: &Statement, Range { start, end }: Range<usize>) -> bool {
    let is_name = statement.token(start) == Token::Name || statement.token(start).is_contextual();
    let is_element = statement.word(start + 1) == "[" && statement.closer(start + 1).is_some_and(|at| at + 1 == end);
    is_name && (end == start + 1 || is_element)
}

/// Whether they call a function of the program, which may have effects, and so must not be written twice.
fn has_call(statement: &Statement, mut tokens: Range<usize>) -> bool {
    tokens.any(|at| {
        statement.token(at) == Token::Name
            && statement.word(at + 1) == "("
            && Intrinsic::named(statement.word(at)).is_none()
    })
}

/// The advice to write `target = target symbol value` in the place of the whole statement.
fn written_out(
    statement: &Statement,
    problem: String,
    target: Range<usize>,
    symbol: &str,
    value: &str,
) -> Option<Advice> {
    if has_call(statement, target.clone()) {
        return advise(
            problem,
            format!("name the index with `let i = ...`, then write `a[i] = a[i] {symbol} {value}`"),
        );
    }
    let text = statement.text(target.clone())?;
    let assignment = format!("{text} = {text} {symbol} {value}");
    let advice = advise(problem, format!("write `{assignment}`"));
    if is_place(statement, target) { replacing(0..statement.len(), assignment, advice) } else { advice }
}

/// `x += e`
fn compound(statement: &Statement) -> Option<Advice> {
    let operator = statement.error - 1;
    let symbol = statement.word(operator);
    let ends_here = statement.is_balanced() && statement.token(statement.len() - 1).ends_operand();
    let value = statement.operand(statement.error + 1..statement.len()).filter(|_| ends_here);
    written_out(statement, format!("there is no `{symbol}=`"), 0..operator, symbol, value.as_deref().unwrap_or("..."))
}

/// `x++`. The `target` is no place if this is part of a larger expression.
fn step(statement: &Statement, target: Range<usize>) -> Option<Advice> {
    let sign = statement.word(statement.error);
    let problem = format!("there is no `{sign}{sign}`");
    if !is_place(statement, target.clone()) {
        return advise(problem, format!("write `i = i {sign} 1` as a statement of its own"));
    }
    written_out(statement, problem, target, sign, "1")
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
