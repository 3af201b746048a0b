//! The program, its functions and their statements.

use super::fields::not_a;
use super::{Problem, Read, Reader};
use crate::ir::Brace;
use crate::ir::walk::deeper;
use crate::json::document::{Document, Id};
use crate::json::{FORMAT, VERSION};
use crate::syntax::token::Token;

impl Reader<'_> {
    /// Writes the whole text, and says whether `main` is marked as bare.
    pub(super) fn program(&mut self) -> Read<bool> {
        let root = Document::ROOT;
        self.object(root, |reader| {
            let (id, format) = reader.string(root, "format")?;
            if format != FORMAT {
                return not_a(&format!("the format {FORMAT:?}"), id, format);
            }
            let version = reader.count(root, "version")?;
            if version != VERSION {
                let message = format!("this is version {version} of the form, and this irlang reads version {VERSION}");
                return Err(Problem(reader.field(root, "version")?, message));
            }
            let functions = reader.list(root, "functions")?;
            for &function in functions {
                let name = reader.string(function, "name");
                reader.functions.extend(name.ok().map(|name| name.1));
            }
            let mut is_bare = false;
            for &function in functions {
                is_bare |= reader.object(function, |reader| reader.function(function))?;
            }
            reader.comments(root)?;
            for &remark in reader.optional_list(root, "remarks")? {
                reader.remark(remark)?;
            }
            Ok(is_bare)
        })
    }

    fn comments(&mut self, object: Id) -> Read {
        let notes = self.optional_list(object, "comments")?;
        self.notes(notes)
    }

    pub(super) fn notes(&mut self, notes: &[Id]) -> Read {
        for &note in notes {
            match self.string(note, "kind") {
                Ok((id, kind)) if kind != "comment" && kind != "blank" => return not_a("a kind of comment", id, kind),
                _ => self.stmt(note)?,
            }
        }
        Ok(())
    }

    /// Says whether it is a bare `main`.
    fn function(&mut self, id: Id) -> Read<bool> {
        self.comments(id)?;
        self.marked(id, |reader| {
            let params = reader.optional_list(id, "params")?;
            reader.put("func ").name(id, "name")?.put("(").separated(params, Self::param)?.put(")");
            if let Some(returns) = reader.optional_type(id, "returns")? {
                reader.put(format!(" -> {returns}"));
            }
            reader.put(" {");
            if reader.optional(id, "blocks").is_some() {
                reader.basic_blocks(id)
            } else {
                reader.body(None, id, "body")
            }
        })?;
        self.put("\n");
        Ok(self.flag(id, "bare")? && self.string(id, "name")?.1 == "main")
    }

    fn param(&mut self, id: Id) -> Read {
        let write = |reader: &mut Self| {
            let colon = if reader.flag(id, "out")? { ": out " } else { ": " };
            reader.name(id, "name")?.put(colon);
            if reader.optional(id, "element").is_some() {
                let (element, extents) = (reader.ty(id, "element")?, reader.list(id, "extents")?);
                reader.put(format!("{element}[")).separated(extents, Self::expr)?.put("]");
            } else {
                let ty = reader.ty(id, "type")?;
                reader.put(ty.to_string());
            }
            reader.optional_operand(" = ", id, "default")
        };
        self.object(id, |reader| reader.marked(id, write)).map(drop)
    }

    fn optional_operand(&mut self, before: &str, object: Id, key: &str) -> Read {
        self.optional(object, key).map_or(Ok(()), |value| self.put(before).expr(value))
    }

    /// A block from just after its `{`. `owner` is the statement whose `comment` goes on that line, if any.
    fn body(&mut self, owner: Option<Id>, object: Id, key: &str) -> Read {
        let mut statements = self.list(object, key)?;
        match (owner.filter(|&owner| self.optional(owner, "comment").is_some()), statements) {
            (Some(owner), _) => _ = self.put(" ").comment(owner, "comment")?,
            (None, [first, rest @ ..]) if self.brace_before(*first)? == Some(Brace::Opening) => {
                self.beside_brace(*first)?;
                statements = rest;
            }
            _ => {}
        }
        self.put("\n");
        let mut closing = None;
        if let [rest @ .., last] = statements
            && self.brace_before(*last)? == Some(Brace::Closing)
        {
            (statements, closing) = (rest, Some(*last));
        }
        deeper(|| statements.iter().try_for_each(|&stmt| self.stmt(stmt)))?;
        self.put("}");
        closing.map_or(Ok(()), |note| self.beside_brace(note))
    }

    /// The brace that a statement follows, if it is a comment that says so.
    pub(super) fn brace_before(&mut self, stmt: Id) -> Read<Option<Brace>> {
        let is_comment = self.string(stmt, "kind").is_ok_and(|(_, kind)| kind == "comment");
        if !is_comment || self.optional(stmt, "after").is_none() {
            return Ok(None);
        }
        match self.string(stmt, "after")? {
            (_, "{") => Ok(Some(Brace::Opening)),
            (_, "}") => Ok(Some(Brace::Closing)),
            (id, other) => not_a("a brace", id, other),
        }
    }

    pub(super) fn beside_brace(&mut self, note: Id) -> Read {
        self.object(note, |reader| reader.put(" ").comment(note, "text").map(drop))
    }

    pub(super) fn stmt(&mut self, id: Id) -> Read {
        self.object(id, |reader| {
            let (kind_id, kind) = reader.string(id, "kind")?;
            reader.marked(id, |reader| reader.header(id, kind_id, kind))?;
            match kind {
                // Away from its brace, a comment has a line of its own.
                "comment" => _ = reader.brace_before(id)?,
                "blank" => {}
                "if" => reader.put(" {").arms(id)?,
                "block" => reader.body(Some(id), id, "body")?,
                "for" | "while" | "produce" | "consume" | "attr" => reader.put(" {").body(Some(id), id, "body")?,
                _ => return reader.end_line(id).map(drop),
            }
            Ok(_ = reader.put("\n"))
        })
    }

    pub(super) fn end_line(&mut self, stmt: Id) -> Read<&mut Self> {
        if self.optional(stmt, "comment").is_some() {
            self.put(" ").comment(stmt, "comment")?;
        }
        Ok(self.put("\n"))
    }

    /// All of an `if` after its first `{`. Each `else` starts a line, as a comment may end the one before.
    fn arms(&mut self, id: Id) -> Read {
        for (index, &arm) in self.list(id, "arms")?.iter().enumerate() {
            self.object(arm, |reader| {
                if index > 0 {
                    reader.put("\nelse if (").operand(arm, "condition")?.put(") {");
                }
                reader.body((index == 0).then_some(id), arm, "body")
            })?;
        }
        if self.optional_list(id, "else")?.is_empty() { Ok(()) } else { self.put("\nelse {").body(None, id, "else") }
    }

    /// The statement up to its first block.
    fn header(&mut self, id: Id, kind_id: Id, kind: &str) -> Read {
        match kind {
            "let" | "var" => {
                let ty = self.optional_type(id, "type")?.map_or(String::new(), |ty| format!(": {ty}"));
                self.put(kind).put(" ").name(id, "name")?.put(ty).put(" = ").operand(id, "value")?
            }
            "assign" => self.name(id, "name")?.put(" = ").operand(id, "value")?,
            "store" => {
                if self.optional(id, "predicate").is_some() {
                    self.put("predicate (").operand(id, "predicate")?.put(") ");
                }
                self.access(id)?;
                self.put(" = ").operand(id, "value")?
            }
            "allocate" => return self.allocate(id),
            "free" => self.put("free ").name(id, "buffer")?,
            "for" => self.for_header(id)?,
            "while" => self.put("while (").operand(id, "condition")?.put(")"),
            "if" => match self.list(id, "arms")? {
                [] => return Err(Problem(id, "an `if` needs at least one arm".into())),
                &[first, ..] => self.put("if (").operand(first, "condition")?.put(")"),
            },
            "block" => self.put("{"),
            "produce" | "consume" => self.put(kind).put(" ").name(id, "label")?,
            "attr" => {
                let value = self.field(id, "value")?;
                self.put("attr (").name(id, "name")?.put(", ").quoted(id, "key")?.put(", ").printed(value)?;
                self.put(")")
            }
            "break" | "continue" => self.put(kind),
            "return" => return self.put(kind).optional_operand(" ", id, "value"),
            "assert" => self.put("assert(").operand(id, "condition")?.put(", ").quoted(id, "message")?.put(")"),
            "print" => {
                let args = self.list(id, "args")?;
                self.put("print(").separated(args, Self::printed)?.put(")")
            }
            "evaluate" => {
                let value = self.field(id, "value")?;
                return match self.string(value, "kind") {
                    Ok((id, kind)) if kind != "call" => {
                        not_a("\"call\", the one kind that can be a statement", id, kind)
                    }
                    _ => self.expr(value),
                };
            }
            "phi" => self.phi(id)?,
            "goto" => self.put("goto ").label(id, "target")?,
            "branch" => self.branch(id)?,
            "release" => self.put("release ").name(id, "buffer")?,
            "comment" => self.comment(id, "text")?,
            "blank" => self,
            _ => return not_a("a kind of statement", kind_id, kind),
        };
        Ok(())
    }

    fn allocate(&mut self, id: Id) -> Read {
        let element = self.ty(id, "element")?;
        self.put("allocate ").name(id, "name")?.put(format!("[{element}"));
        for &extent in self.list(id, "extents")? {
            self.put(" * ").marked(extent, |reader| {
                reader.put("(").expr(extent)?;
                Ok(_ = reader.put(")"))
            })?;
        }
        self.put("]");
        if self.optional(id, "memory").is_some() {
            self.put(" in ").name(id, "memory")?;
        }
        self.optional_operand(" if ", id, "condition")
    }

    fn for_header(&mut self, id: Id) -> Read<&mut Self> {
        match self.optional(id, "mode") {
            Some(_) => self.token(id, "mode", "a kind of loop", |token| matches!(token, Token::Loop(_)))?,
            None => self.put("for"),
        };
        if self.optional(id, "device").is_some() {
            self.put("<").name(id, "device")?.put(">");
        }
        Ok(self.put(" (").name(id, "name")?.put(", ").operand(id, "min")?.put(", ").operand(id, "extent")?.put(")"))
    }
}
