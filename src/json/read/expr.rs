//! Expressions. They get only the parentheses that they need, since each pair counts towards the limit on depth.

use super::fields::{not_a, only_token};
use super::{Problem, Read, Reader};
use crate::diagnostic::words;
use crate::ir::intrinsic::Intrinsic;
use crate::ir::walk::deeper;
use crate::ir::{BinaryOp, Precedence, Type, read_integer};
use crate::json::document::{Id, Value};
use crate::syntax::token::{Literal, Token};

fn binary_operator(symbol: &str) -> Option<BinaryOp> {
    match only_token(symbol)? {
        Token::Operator(op) => Some(op),
        _ => {
            use BinaryOp::*;
            [Sub, Mul, Lt, Gt, Min, Max].into_iter().find(|op| op.symbol() == symbol)
        }
    }
}

impl Reader<'_> {
    pub(super) fn expr(&mut self, id: Id) -> Read {
        self.expr_within(id, |_| true)
    }

    pub(super) fn operand(&mut self, object: Id, key: &str) -> Read<&mut Self> {
        let id = self.field(object, key)?;
        self.expr(id)?;
        Ok(self)
    }

    /// An expression, or a string.
    pub(super) fn printed(&mut self, id: Id) -> Read {
        match self.string(id, "kind") {
            Ok((_, "string")) => self.object(id, |reader| reader.quoted(id, "text").map(drop)),
            _ => self.expr(id),
        }
    }

    /// `buffer[indices]`
    pub(super) fn access(&mut self, id: Id) -> Read {
        let indices = self.list(id, "indices")?;
        let write =
            |reader: &mut Self| Ok(_ = reader.name(id, "buffer")?.put("[").separated(indices, Self::expr)?.put("]"));
        self.marked(id, write).map(drop)
    }

    /// In parentheses, unless its precedence `binds` in this place.
    fn expr_within(&mut self, id: Id, binds: impl FnOnce(Precedence) -> bool) -> Read {
        self.object(id, |reader| {
            let (kind, ty) = (reader.string(id, "kind")?, reader.optional_type(id, "type")?);
            let precedence = match kind.1 {
                "let_in" => Precedence::Let,
                "binary" => reader.operator(id)?.precedence(),
                "unary" | "const" | "intrinsic" => Precedence::Unary,
                _ => Precedence::Atom,
            };
            let (open, close) = if binds(precedence) { ("", "") } else { ("(", ")") };
            reader.marked(id, |reader| {
                reader.put(open);
                // Only here can the type decide the meaning. Elsewhere it is a claim, to check afterwards.
                if let ("const" | "intrinsic", Some(ty)) = (kind.1, ty) {
                    reader.put(format!("({ty})"));
                }
                let span = reader.marked(id, |reader| deeper(|| reader.operation(id, kind, ty)))?;
                reader.claims.extend(ty.map(|ty| (span, ty)));
                Ok(_ = reader.put(close))
            })?;
            Ok(())
        })
    }

    fn operator(&mut self, object: Id) -> Read<BinaryOp> {
        let (id, symbol) = self.string(object, "op")?;
        binary_operator(symbol).map_or_else(|| not_a("a binary operator", id, symbol), Ok)
    }

    fn args<const N: usize>(&mut self, id: Id) -> Read<[Id; N]> {
        let args = self.list(id, "args")?;
        let wanted = || format!("\"args\" must have {} here, not {}", words::count(N, "item"), args.len());
        args.try_into().map_err(|_| Problem(id, wanted()))
    }

    /// `head(args`, for a known number of them.
    fn applied<const N: usize>(&mut self, id: Id, head: impl AsRef<str>) -> Read<&mut Self> {
        let args = self.args::<N>(id)?;
        self.put(head).put("(").separated(&args, Self::expr)
    }

    fn operation(&mut self, id: Id, (kind_id, kind): (Id, &str), ty: Option<Type>) -> Read {
        match kind {
            "const" => self.constant(id, ty)?,
            "name" => self.name(id, "name")?,
            "unary" => {
                let [operand] = self.args(id)?;
                self.token(id, "op", "a unary operator", |token| matches!(token, Token::Minus | Token::Prefix(_)))?;
                // Without parentheses, a sign would become part of a literal.
                let is_literal = matches!(self.string(operand, "kind"), Ok((_, "const")));
                self.put(" ").expr_within(operand, |inner| inner >= Precedence::Unary && !is_literal)?;
                self
            }
            "binary" => self.binary(id)?,
            "convert" | "reinterpret" => {
                let ty = self.ty(id, "type")?;
                let head = if kind == "convert" { ty.to_string() } else { format!("reinterpret<{ty}>") };
                self.applied::<1>(id, head)?.put(")")
            }
            "select" | "if_then_else" => self.applied::<3>(id, kind)?.put(")"),
            "ramp" => {
                let count = self.count(id, "count")?;
                self.applied::<2>(id, kind)?.put(format!(", {count})"))
            }
            "broadcast" => {
                let count = self.count(id, "count")?;
                self.applied::<1>(id, format!("x{count}"))?.put(")")
            }
            "load" if self.optional(id, "predicate").is_some() => {
                self.put("(").access(id)?;
                self.put(" if ").operand(id, "predicate")?.put(")")
            }
            "load" => return self.access(id),
            "call" | "intrinsic" => self.call(id, kind == "call")?,
            "new" => {
                let element = self.ty(id, "element")?;
                self.put(format!("new {element}[")).operand(id, "extent")?.put("]")
            }
            "let_in" => {
                self.put("let ").name(id, "name")?.put(" = ").operand(id, "value")?.put(" in ").operand(id, "result")?
            }
            _ => return not_a("a kind of expression", kind_id, kind),
        };
        Ok(())
    }

    fn binary(&mut self, id: Id) -> Read<&mut Self> {
        let op = self.operator(id)?;
        let own = op.precedence();
        if own == Precedence::Atom {
            return Ok(self.applied::<2>(id, op.symbol())?.put(")"));
        }
        let [left, right] = self.args(id)?;
        self.expr_within(left, |inner| inner > own || inner == own && !op.is_comparison())?;
        self.put(" ").put(op.symbol()).put(" ").expr_within(right, |inner| inner > own)?;
        Ok(self)
    }

    /// The text does not tell the two kinds of call apart, so the name must.
    fn call(&mut self, id: Id, is_defined: bool) -> Read<&mut Self> {
        let (name_id, name) = self.string(id, "function")?;
        if is_defined && !self.functions.contains(name) {
            return not_a("a function of this program", name_id, name);
        }
        if !is_defined && (self.functions.contains(name) || Intrinsic::named(name).is_none()) {
            return not_a("an intrinsic in this program", name_id, name);
        }
        let args = self.list(id, "args")?;
        Ok(self.name(id, "function")?.put("(").separated(args, Self::expr)?.put(")"))
    }

    fn constant(&mut self, id: Id, ty: Option<Type>) -> Read<&mut Self> {
        let (value, is_hex) = (self.field(id, "value")?, self.flag(id, "hex")?);
        let digits = match self.document.value(value) {
            Value::Null => return Ok(self.put("null")),
            Value::Bool(flag) => return Ok(self.put(flag.to_string())),
            Value::Number(digits) => digits.replace("Infinity", "inf").to_lowercase(),
            Value::String(digits) => digits.clone(),
            _ => return Err(Problem(value, "expected a number, a boolean or null".into())),
        };
        let token = only_token(digits.strip_prefix('-').unwrap_or(&digits));
        if !matches!(token, Some(Token::Literal(Literal::Integer | Literal::Float))) {
            return not_a("a number", value, &digits);
        }
        Ok(match read_integer(&digits).filter(|_| is_hex && ty.is_none_or(Type::is_integer)) {
            Some(value) => self.put(if value < 0 { "-" } else { "" }).put(format!("{:#x}", value.unsigned_abs())),
            None => self.put(digits),
        })
    }
}
