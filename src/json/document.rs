//! Parses JSON into a flat list of values, each with its place and its parent.
//!
//! serde_json's own tree has no places, rounds numbers, and is dropped by recursion, so it only decodes the strings.

use std::ops::Range;

use logos::{Lexer, Logos};

use crate::diagnostic::{Code, Diagnostic, Source, Span, words};
use crate::ir::walk::deeper;
use crate::limits;

/// Enough for the deepest expression in the deepest block.
const DEPTH: usize = 2 * limits::EXPRESSION_DEPTH + 4 * limits::BLOCK_DEPTH + 16;
/// The steps that are shown at each end of a long path.
const SHOWN_STEPS: usize = 16;

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"[ \t\r\n]+")]
enum Token {
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("null")]
    Null,
    #[regex("true|false")]
    Bool,
    /// With the three words that Python writes for the floats that JSON lacks.
    #[regex(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?|NaN|-?Infinity")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(pub usize);

pub enum Value<'a> {
    Null,
    Bool(bool),
    /// As it was written.
    Number(&'a str),
    String(String),
    Array(Vec<Id>),
    Object(Vec<(String, Id)>),
}

struct Node<'a> {
    value: Value<'a>,
    range: Range<usize>,
    parent: Option<Id>,
}

pub struct Document<'a> {
    source: &'a Source,
    nodes: Vec<Node<'a>>,
}

impl<'a> Document<'a> {
    pub const ROOT: Id = Id(0);

    pub fn parse(source: &'a Source) -> Result<Document<'a>, Diagnostic> {
        let mut parser = Parser { document: Document { source, nodes: vec![] }, lexer: Token::lexer(&source.text) };
        parser.lexer.bump(source.text.len() - source.text.trim_start_matches('\u{feff}').len());
        let first = parser.next();
        parser.value(first, None, 0)?;
        match parser.lexer.next() {
            None => Ok(parser.document),
            Some(_) => Err(parser.expected("the end of the text")),
        }
    }

    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn value(&self, id: Id) -> &Value<'a> {
        &self.nodes[id.0].value
    }

    pub fn span(&self, id: Id) -> Span {
        self.source.span(self.nodes[id.0].range.clone())
    }

    /// The value, and those that hold it, from the inside out.
    pub fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |id| self.nodes[id.0].parent)
    }

    /// Nothing, if it is not an object.
    pub fn members(&self, id: Id) -> &[(String, Id)] {
        if let Value::Object(members) = self.value(id) { members } else { &[] }
    }

    pub fn member(&self, id: Id, key: &str) -> Option<Id> {
        self.members(id).iter().find(|member| member.0 == key).map(|member| member.1)
    }

    /// Such as `$.functions[0].body[2].value`.
    pub fn path(&self, id: Id) -> String {
        let step = |(child, parent): (Id, Id)| match self.value(parent) {
            Value::Array(items) => format!("[{}]", items.partition_point(|item| item.0 < child.0)),
            _ => {
                let member = self.members(parent).iter().find(|member| member.1 == child);
                format!(".{}", words::excerpt(member.map_or("", |member| &member.0)).escape_debug())
            }
        };
        let mut steps: Vec<String> = self.ancestors(id).zip(self.ancestors(id).skip(1)).map(step).collect();
        steps.reverse();
        if let hidden @ 2.. = steps.len().saturating_sub(2 * SHOWN_STEPS) {
            steps.splice(SHOWN_STEPS..SHOWN_STEPS + hidden, [format!(" ({hidden} more steps) ")]);
        }
        format!("${}", steps.concat())
    }
}

struct Parser<'a> {
    document: Document<'a>,
    lexer: Lexer<'a, Token>,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<Token> {
        self.lexer.next()?.ok()
    }

    fn error(&self, code: Code, message: String) -> Diagnostic {
        let source = self.document.source;
        let start = self.lexer.span().start;
        Diagnostic::error(code, message).label(source.span(start..start), "here")
    }

    fn expected(&self, what: &str) -> Diagnostic {
        self.error(Code::Json, format!("this is not JSON: expected {what}"))
    }

    fn string(&self) -> Result<String, Diagnostic> {
        serde_json::from_str(self.lexer.slice())
            .map_err(|_| self.error(Code::Json, "this string has a bad escape or a control character".into()))
    }

    fn value(&mut self, first: Option<Token>, parent: Option<Id>, depth: usize) -> Result<Id, Diagnostic> {
        if depth > DEPTH {
            return Err(self.error(Code::Limit, format!("this JSON is nested more deeply than the limit of {DEPTH}")));
        }
        if self.document.nodes.len() == limits::JSON_VALUES {
            let limit = words::grouped(limits::JSON_VALUES as u64);
            return Err(self.error(Code::Limit, format!("this JSON has more values than the limit of {limit}")));
        }
        let (id, start) = (Id(self.document.nodes.len()), self.lexer.span().start);
        self.document.nodes.push(Node { value: Value::Null, range: start..start, parent });
        let value = match first {
            Some(Token::Null) => Value::Null,
            Some(Token::Bool) => Value::Bool(self.lexer.slice() == "true"),
            Some(Token::Number) => Value::Number(self.lexer.slice()),
            Some(Token::String) => Value::String(self.string()?),
            Some(Token::OpenBracket) => {
                Value::Array(self.items(Token::CloseBracket, |parser, first| parser.value(first, Some(id), depth + 1))?)
            }
            Some(Token::OpenBrace) => {
                Value::Object(self.items(Token::CloseBrace, |parser, first| parser.member(first, id, depth + 1))?)
            }
            _ => return Err(self.expected("a value")),
        };
        self.document.nodes[id.0] = Node { value, range: start..self.lexer.span().end, parent };
        Ok(id)
    }

    fn member(&mut self, first: Option<Token>, object: Id, depth: usize) -> Result<(String, Id), Diagnostic> {
        if first != Some(Token::String) {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.string()?;
        if self.next() != Some(Token::Colon) {
            return Err(self.expected("`:`"));
        }
        let first = self.next();
        Ok((key, self.value(first, Some(object), depth)?))
    }

    /// What stands between commas, up to `close`. `item` is given the first token of each.
    fn items<T>(
        &mut self,
        close: Token,
        mut item: impl FnMut(&mut Self, Option<Token>) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let (mut items, mut first) = (Vec::new(), self.next());
        if first == Some(close) {
            return Ok(items);
        }
        loop {
            items.push(deeper(|| item(self, first))?);
            match self.next() {
                Some(Token::Comma) => first = self.next(),
                Some(token) if token == close => return Ok(items),
                _ => return Err(self.expected(if close == Token::CloseBrace { "`,` or `}`" } else { "`,` or `]`" })),
            }
        }
    }
}
