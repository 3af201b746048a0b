//! Loop headers. A translation is offered only when it runs over the same values.

use std::ops::Range;

use super::{Advice, Statement, advise, replacing};
use crate::syntax::token::Token;

/// A loop that counts up in ones. The bounds are ranges of tokens, and `first` is empty if 0 is implied.
struct Counting<'a> {
    var: &'a str,
    first: Range<usize>,
    bound: Range<usize>,
    includes_bound: bool,
}

pub fn header(statement: &Statement) -> Option<Advice> {
    let Token::Loop(_) = statement.token(0) else { return None };
    let commas = statement.outermost(2..statement.len()).filter(|&at| statement.token(at) == Token::Comma).count();
    let counting = match (statement.find(";", 0), statement.find("in", 2)) {
        (Some(semicolon), _) => c_header(statement, semicolon),
        (_, Some(keyword @ ..=3)) => python_header(statement, keyword),
        _ if commas == 1 && statement.token(statement.error) == Token::CloseParen => None,
        _ => return None,
    };
    let keyword = statement.word(0);
    let problem = "a loop gives its variable, its first value and its extent";
    let Some(header) = counting.and_then(|counting| translate(statement, counting)) else {
        let fix = format!("write `{keyword} (i, min, extent) {{ ... }}` to count up in ones, or use `var` and `while`");
        return advise(problem, fix);
    };
    let advice =
        advise(problem, format!("write `{keyword} ({header}) {{ ... }}`; the extent is how many times it runs"));
    match statement.find("(", 0).and_then(|open| statement.closer(open)) {
        Some(close) => replacing(0..close + 1, format!("{keyword} ({header})"), advice),
        None => advice,
    }
}

/// `for (int i = first; i < bound; i++)`
fn c_header<'a>(statement: &Statement<'a>, semicolon: usize) -> Option<Counting<'a>> {
    let equals = statement.find("=", 0).filter(|&equals| equals < semicolon)?;
    let var = statement.word(equals - 1);
    let second_semicolon = statement.find(";", semicolon + 1)?;
    let step = statement.words(second_semicolon + 1..statement.closer(1)?).concat();
    let steps_by_one = ["_++", "++_", "_+=1", "_=_+1"].iter().any(|form| form.replace('_', var) == step);
    let comparison = statement.word(semicolon + 2);
    let bound = semicolon + 3..second_semicolon;
    let is_one_test = bound.clone().all(|at| !matches!(statement.word(at), "&&" | "||") && statement.word(at) != var);
    (steps_by_one && is_one_test && statement.word(semicolon + 1) == var && matches!(comparison, "<" | "<="))
        .then_some(Counting { var, first: equals + 1..semicolon, bound, includes_bound: comparison == "<=" })
}

/// `for i in range(first, bound)`
fn python_header<'a>(statement: &Statement<'a>, keyword: usize) -> Option<Counting<'a>> {
    let open = statement.find("range", keyword).filter(|&range| range == keyword + 1)? + 1;
    let (start, end) = (open + 1, statement.closer(open)?);
    let commas: Vec<usize> = statement.outermost(start..end).filter(|&at| statement.word(at) == ",").collect();
    let (first, bound) = match commas[..] {
        [] => (start..start, start..end),
        [comma] => (start..comma, comma + 1..end),
        _ => return None,
    };
    Some(Counting { var: statement.word(keyword - 1), first, bound, includes_bound: false })
}

fn translate(statement: &Statement, Counting { var, first, bound, includes_bound }: Counting) -> Option<String> {
    let min = statement.text(first.clone()).unwrap_or("0".into());
    let extent = match (min.as_str(), includes_bound) {
        ("0", false) | ("1", true) => statement.text(bound)?,
        ("0", true) => format!("{} + 1", statement.operand(bound)?),
        (_, false) => format!("{} - {}", statement.operand(bound)?, statement.operand(first)?),
        (_, true) => format!("{} - {} + 1", statement.operand(bound)?, statement.operand(first)?),
    };
    Some(format!("{var}, {min}, {extent}"))
}
