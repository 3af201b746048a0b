//! What someone who knows C or Python types, and what to write instead.
//!
//! The grammar knows nothing of these. Once it has failed, the line with the error is matched against them.

use super::token::{Token, tokens};
use crate::diagnostic::{Code, Diagnostic, Source, Span, words};
use crate::ir::{BinaryOp, Scalar};

/// The error for a habit of another language, if the parser stopped at one.
pub fn recognise(source: &Source, at: Span) -> Option<Diagnostic> {
    let line_span = source.line_span(source.line_of(at.start));
    let line = source.slice(line_span);
    let offset = (at.start - line_span.start) as usize;
    // The statement with the error starts after the last `{`, or `;` outside brackets, before it.
    let (mut start, mut depth) = (0, 0);
    for (token, range) in tokens(&line[..offset]) {
        match token {
            Token::OpenParen => depth += 1,
            Token::CloseParen => depth -= 1,
            Token::OpenBrace | Token::CloseBrace | Token::End if depth == 0 => start = range.end,
            _ => {}
        }
    }
    let statement = Statement::new(&line[start..], offset - start);
    let (what, help) = statement.operator_habit(source.slice(at)).or_else(|| statement.opening_habit())?;
    Some(Diagnostic::error(Code::OtherLanguage, what).label(at, "not valid here").help(help))
}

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

pub fn type_suggestion(name: &str) -> Option<String> {
    let names = Scalar::ALL.map(Scalar::name);
    let suggestion = foreign_type(name).map(|ty| format!("write `{ty}`")).or_else(|| words::did_you_mean(name, names));
    suggestion.or(Some(format!("the scalar types are {}", words::list(names, "and"))))
}

/// A message, and what to write.
type Advice = Option<(String, String)>;

struct Statement<'a> {
    /// The text before the error, and from it on.
    before: &'a str,
    after: &'a str,
    words: Vec<(Token, &'a str)>,
}

impl<'a> Statement<'a> {
    fn new(text: &'a str, error: usize) -> Self {
        let code = tokens(text).filter(|(token, _)| *token != Token::Comment).take(100);
        let words = code.map(|(token, range)| (token, &text[range])).collect();
        Statement { before: text[..error].trim_start(), after: &text[error..], words }
    }

    fn word(&self, index: usize) -> &'a str {
        self.words.get(index).map_or("", |word| word.1)
    }

    fn token(&self, index: usize) -> Token {
        self.words.get(index).map_or(Token::End, |word| word.0)
    }

    /// Habits that show at the place of the error.
    fn operator_habit(&self, found: &str) -> Advice {
        let advise = |what: &str, help: &str| Some((what.into(), help.into()));
        let operand = self.before.trim_end_matches(['+', '-', '*', '/', '%', '&', '|', '^', '<', '>']);
        let (symbol, target) = (&self.before[operand.len()..], words::excerpt(operand.trim()));
        let starts_loop = matches!(self.token(0), Token::Loop(_));
        match found {
            _ if found.starts_with('#') => advise("`#` does not start a comment", "write `// ...` or `/* ... */`"),
            _ if starts_loop => None,
            "=" if !symbol.is_empty() && !operand.contains('=') && !operand.contains("if") => {
                let value = words::excerpt(self.after[1..].split([';', '}']).next()?.split("//").next()?.trim());
                let value = if tokens(&value).any(|(token, _)| token.is_binary_operator()) {
                    format!("({value})")
                } else {
                    value
                };
                advise(&format!("there is no `{symbol}=`"), &format!("write `{target} = {target} {symbol} {value}`"))
            }
            "=" if matches!(self.token(0), Token::If | Token::While) => {
                advise("`=` assigns; it does not compare", "write `==`")
            }
            "+" | "-" if symbol == found || self.after.starts_with("++") => {
                let target = if self.before.is_empty() { self.word(2) } else { &target };
                advise(&format!("there is no `{found}{found}`"), &format!("write `{target} = {target} {found} 1`"))
            }
            "*" if symbol == "*" => advise("there is no `**`", "write `pow(a, b)` for floats, or multiply"),
            "?" => advise(
                "there is no `c ? a : b`",
                "write `select(c, a, b)`, or `if_then_else(c, a, b)` to evaluate only one",
            ),
            "and" => advise("there is no `and`", "write `&&`"),
            "or" => advise("there is no `or`", "write `||`"),
            _ if self.before.trim_end().rsplit([' ', '(']).next() == Some("not") => {
                advise("there is no `not`", "write `!`")
            }
            _ => {
                let (_, cast) = self.before.trim_end().strip_suffix(')')?.rsplit_once('(')?;
                let ty = foreign_type(cast.trim())?;
                advise("a cast is written like a call", &format!("write `{ty}({})`", words::excerpt(found)))
            }
        }
    }

    /// Habits that show in how the statement opens.
    fn opening_habit(&self) -> Advice {
        let advise = |what: &str, help: String| Some((what.into(), help));
        let declared = match self.token(0) {
            Token::Type(ty) => Some(ty.to_string()),
            _ => foreign_type(self.word(0)).map(|ty| ty.to_string()),
        };
        let ends_in_colon = self.words.last().is_some_and(|word| word.0 == Token::Colon);
        let name = self.word(1);
        match (self.word(0), self.token(1), self.token(2)) {
            _ if matches!(self.token(0), Token::Loop(_)) => self.loop_habit(),
            ("def" | "fn" | "function" | "void", Token::Name, _) => self.function_habit(),
            (_, Token::Name, Token::OpenParen) if declared.is_some() => self.function_habit(),
            (_, Token::Name, Token::OpenBracket) if declared.is_some() => advise(
                "a buffer is made with `allocate`",
                format!("write `allocate {name}[{} * {}]`", declared?, self.word(3)),
            ),
            (_, Token::Name, _) if declared.is_some() => advise(
                "a declaration starts with `let` or `var`, not with a type",
                format!("write `let {name}: {} = ...`, or `var` if it will be assigned", declared?),
            ),
            ("const" | "auto", Token::Name, _) => {
                advise("a constant is declared with `let`", "write `let name = ...`".into())
            }
            ("let", _, Token::Name) if name == "mut" => {
                advise("there is no `let mut`", format!("write `var {}`", self.word(2)))
            }
            ("elif", ..) => advise("there is no `elif`", "write `} else if (condition) {`".into()),
            ("if" | "while" | "else", ..) if ends_in_colon => {
                let condition = if self.word(0) == "else" { "" } else { " (condition)" };
                advise("a block has braces, not a colon", format!("write `{}{condition} {{ ... }}`", self.word(0)))
            }
            (keyword @ ("if" | "while"), next, _) if next != Token::OpenParen => {
                advise("a condition needs parentheses", format!("write `{keyword} (condition) {{ ... }}`"))
            }
            ("print", ..) if self.before.trim() == "print" => {
                advise("`print` needs parentheses", "write `print(a, b)`".into())
            }
            ("let" | "var", Token::Name, _)
                if self.words.iter().all(|word| word.0 != Token::Equals)
                    && self.after.trim_matches([' ', ';', '\r']).is_empty() =>
            {
                advise("a variable needs a first value", format!("write `{} = 0`", self.before.trim()))
            }
            ("func", ..)
                if self.before.ends_with('(')
                    || self.before.ends_with(", ")
                    || foreign_type(self.word(3)).is_some() =>
            {
                let is_typed_first =
                    matches!(tokens(self.after).next()?.0, Token::Type(_)) || foreign_type(self.word(3)).is_some();
                is_typed_first.then(|| ("a parameter's type follows its name".into(), "write `name: int32`".into()))
            }
            _ => None,
        }
    }

    fn function_habit(&self) -> Advice {
        Some((
            "a function starts with `func`".into(),
            format!("write `func {}(n: int32) -> int32 {{ ... }}`", self.word(1)),
        ))
    }

    fn loop_habit(&self) -> Advice {
        let position = |wanted: Token| self.words.iter().position(|word| word.0 == wanted);
        let (var, start, bound) = if let Some(semicolon) =
            position(Token::End).filter(|&at| position(Token::OpenBrace).is_none_or(|brace| at < brace))
        {
            let equals = position(Token::Equals).unwrap_or(1);
            let is_simple = self.token(semicolon + 2) == Token::Less && self.token(semicolon + 4) == Token::End;
            let counts_up = self.words.iter().skip(semicolon + 4).any(|word| word.0 == Token::Operator(BinaryOp::Add));
            let start = self.word(equals + 1);
            (
                self.word(equals - 1),
                start,
                (is_simple && counts_up && semicolon == equals + 2).then(|| self.word(semicolon + 3)),
            )
        } else if let Some(keyword) =
            position(Token::In).filter(|&at| at > 1 && at <= 3 && self.token(at - 1) == Token::Name)
        {
            let is_simple = self.word(keyword + 1) == "range" && self.token(keyword + 4) == Token::CloseParen;
            (self.word(keyword - 1), "0", is_simple.then(|| self.word(keyword + 3)))
        } else if self.before.matches(',').count() == 1 && self.after.starts_with(')') {
            (self.word(2), "0", None)
        } else {
            return None;
        };
        let header = match (start, bound) {
            ("0", Some(bound)) => format!("{var}, 0, {bound}"),
            (_, Some(bound)) => format!("{var}, {start}, {bound} - {start}"),
            (_, None) => "i, min, extent".into(),
        };
        let help = format!("write `{} ({header}) {{ ... }}`; the extent is how many times it runs", self.word(0));
        Some(("a loop gives its variable, its first value and its extent".into(), help))
    }
}
