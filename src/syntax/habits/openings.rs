//! Habits that show in how a statement opens.

use super::names::foreign_type;
use super::{Advice, Statement, advise, replacing};
use crate::syntax::token::{Token, spelled_type};

/// Statements that this language lacks or spells differently.
pub fn keyword(statement: &Statement) -> Option<Advice> {
    let (first, second) = (statement.word(0), statement.word(1));
    let lacks = |fix: &str| advise(format!("there is no `{first}`"), fix);
    match (first, statement.token(1)) {
        (_, Token::Equals | Token::OpenBracket) => None,
        ("def" | "fn" | "function" | "void", Token::Name) => replacing(0..1, "func", function(second)),
        ("let", _) if second == "mut" && statement.token(2) == Token::Name => {
            replacing(0..2, "var", advise("there is no `let mut`", format!("write `var {}`", statement.word(2))))
        }
        ("elif", _) => replacing(0..1, "else if", lacks("write `} else if (condition) {`")),
        ("do", Token::End) => lacks("write `while (true) { ... }`, and leave it with `break`"),
        ("switch" | "case", _) => lacks("write `if (x == 1) { ... } else if (x == 2) { ... }`"),
        ("delete" | "del", Token::Name) => replacing(0..1, "free", lacks(&format!("write `free {second}`"))),
        ("import" | "from" | "using", Token::Name) => lacks("remove the line; `sqrt` and its kind are built in"),
        ("struct" | "class", Token::Name) => lacks("keep each field in a buffer of its own"),
        _ => None,
    }
}

fn function(name: &str) -> Option<Advice> {
    advise("a function starts with `func`", format!("write `func {name}(n: int32) -> int32 {{ ... }}`"))
}

/// The type that the words from `start` on spell in C, and the index of the token after them.
fn c_type(statement: &Statement, start: usize) -> Option<(String, usize)> {
    let spelled = |at: usize| match statement.token(at) {
        Token::Type(scalar) => Some(spelled_type(scalar, statement.word(at)).to_string()),
        _ => foreign_type(statement.word(at)).map(|ty| ty.to_string()),
    };
    let end = (start..).find(|&at| spelled(at).is_none())?;
    // In `unsigned long int`, the word that gives the width is the one that is neither of the others.
    let width = (start..end).find(|&at| !matches!(statement.word(at), "unsigned" | "int")).unwrap_or(start);
    let ty = spelled(width)?;
    let needs_prefix = statement.word(start) == "unsigned" && ty.starts_with("int");
    Some((if needs_prefix { format!("u{ty}") } else { ty }, end))
}

/// `int x`, `const float y`, `int a[n]`, `int *p`, `int f(...)` and `x: int32 = 1`.
pub fn declaration(statement: &Statement) -> Option<Advice> {
    let with_let = |binding: String| {
        let fix = format!("write `let {binding} = ...`, or `var` if it will be assigned");
        let advice = advise("a declaration starts with `let` or `var`", fix);
        // Only a `var` is sure to suit what follows. In `int a, b = 0` there is more than one name to declare.
        let keyword = if statement.word(0) == "const" { "let" } else { "var" };
        match statement.find("=", 0).filter(|&equals| statement.find(",", 0).is_none_or(|comma| comma > equals)) {
            Some(equals) => replacing(0..equals + 1, format!("{keyword} {binding} ="), advice),
            None => advice,
        }
    };
    let start = usize::from(matches!(statement.word(0), "const" | "auto" | "static"));
    let Some((ty, after)) = c_type(statement, start) else {
        return match (statement.token(0), statement.token(1)) {
            (_, Token::Name) if start == 1 => with_let(statement.word(1).into()),
            (Token::Name, Token::Colon) if statement.word(2) == "=" => with_let(statement.word(0).into()),
            (Token::Name, Token::Colon) => with_let(format!("{}: {}", statement.word(0), c_type(statement, 2)?.0)),
            _ => None,
        };
    };
    let name = statement.word(after);
    match (statement.token(after), statement.token(after + 1)) {
        (Token::Star, Token::Name) => with_let(format!("{}: ref<{ty}>", statement.word(after + 1))),
        (Token::Name, Token::OpenParen) => function(name),
        (Token::Name, Token::OpenBracket) => {
            let (mut open, mut extents) = (after + 1, String::new());
            // C puts the innermost extent last.
            while statement.token(open) == Token::OpenBracket {
                let close = statement.closer(open)?;
                extents = format!(" * {}{extents}", statement.operand(open + 1..close).unwrap_or("n".into()));
                open = close + 1;
            }
            advise("a buffer is made with `allocate`", format!("write `allocate {name}[{ty}{extents}]`"))
        }
        (Token::Name, _) => with_let(format!("{name}: {ty}")),
        _ => None,
    }
}

/// One of this language's statements, with another's punctuation.
pub fn punctuation(statement: &Statement) -> Option<Advice> {
    let (first, error) = (statement.word(0), statement.error);
    let ends_in_colon = statement.token(statement.len().checked_sub(1)?) == Token::Colon;
    let has_parentheses = statement.token(1) == Token::OpenParen;
    match (first, statement.token(error)) {
        ("else", _) if ends_in_colon => advise("a block has braces, not a colon", "write `else { ... }`"),
        ("if" | "while", _) if ends_in_colon => {
            advise("a block has braces, not a colon", format!("write `{first} (condition) {{ ... }}`"))
        }
        (_, Token::Colon) if ends_in_colon && matches!(statement.token(0), Token::Loop(_)) => {
            advise("a block has braces, not a colon", format!("write `{} {{ ... }}`", statement.text(0..error)?))
        }
        ("if" | "while", _) if !has_parentheses => {
            let advice = advise("a condition needs parentheses", format!("write `{first} (condition) {{ ... }}`"));
            match statement.text(1..statement.len()).filter(|_| statement.has_block) {
                Some(condition) => replacing(0..statement.len(), format!("{first} ({condition})"), advice),
                None => advice,
            }
        }
        ("print", _) if error == 1 => advise("`print` needs parentheses", "write `print(a, b)`"),
        ("assert", _) if error == 1 => advise("`assert` needs parentheses", "write `assert(condition, \"message\")`"),
        ("let" | "var", Token::Comma) if error == 2 => {
            advise(format!("a `{first}` declares one name"), format!("write a `{first}` for each"))
        }
        ("let" | "var", Token::End) if statement.token(1) == Token::Name && statement.find("=", 0).is_none() => {
            advise("a variable needs a first value", format!("write `{} = 0`", statement.text(0..error)?))
        }
        ("allocate", _) if error > 2 && statement.closer(2).is_some_and(|close| error <= close) => {
            // A misspelt type has a better message of its own.
            (statement.token(error) != Token::Name).then_some(())?;
            advise(
                "`allocate` takes a type times its extents",
                format!("write `allocate {}[int32 * w * (h + 1)]`, with any sum in parentheses", statement.word(1)),
            )
        }
        ("func", _) if error > 2 => signature(statement),
        _ => None,
    }
}

fn signature(statement: &Statement) -> Option<Advice> {
    let error = statement.error;
    let starts_parameter = |at: usize| matches!(statement.word(at - 1), "(" | ",");
    let typed_first = [error, error - 1].into_iter().any(|at| starts_parameter(at) && c_type(statement, at).is_some());
    match (statement.word(error - 1), statement.word(error)) {
        (")", ":") if error + 1 < statement.len() => advise("a result's type follows `->`", "write `) -> int32 {`"),
        (")", ":") => advise("a block has braces, not a colon", "write `{ ... }`"),
        ("->", "void" | "None") => advise("a function with no result has no `->`", "remove the `->` and the type"),
        _ if typed_first => advise("a parameter's type follows its name", "write `name: int32`"),
        (name, "," | ")") if statement.token(error - 1) == Token::Name && starts_parameter(error - 1) => {
            advise("a parameter needs a type", format!("write `{name}: int32`"))
        }
        _ => None,
    }
}
