//! Statements and blocks.

use super::{Checker, call};
use crate::diagnostic::{Code, Diagnostic, Help, Span, words};
use crate::ir::walk::deeper;
use crate::ir::*;
use crate::memory::push_sparingly;
use crate::syntax::token::tokens;
use crate::syntax::tree::{self, ExprKind, StmtKind as Written};

/// The devices that Halide names.
pub const DEVICES: [&str; 13] = [
    "Host",
    "Default_GPU",
    "CUDA",
    "OpenCL",
    "GLSL",
    "OpenGLCompute",
    "Metal",
    "Hexagon",
    "HexagonDma",
    "D3D12Compute",
    "Vulkan",
    "WebGPU",
    "None",
];

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &tree::Block) -> Block {
        let mut checked = Block::with_capacity(block.statements.len());
        let mark = self.scope.mark();
        self.notes.inside(block.span.start + 1, &mut checked);
        // After other comments, one that stayed on the brace's line would overtake them.
        if checked.is_empty() {
            self.notes.after_brace(Brace::Opening, &mut checked);
        }
        deeper(|| block.statements.iter().for_each(|stmt| self.stmt(stmt, &mut checked)));
        self.notes.before(block.span.end, &mut checked);
        self.notes.after_brace(Brace::Closing, &mut checked);
        self.scope.leave(mark);
        checked
    }

    pub(super) fn stmt(&mut self, stmt: &tree::Stmt, out: &mut Block) {
        if let Written::Broken(remains) = &stmt.kind {
            return self.broken(remains);
        }
        let first_block = match &stmt.kind {
            Written::For { body, .. } | Written::While { body, .. } | Written::Block(_, body) => Some(body),
            Written::If { arms, .. } => Some(&arms[0].1),
            _ => None,
        };
        let header = Span::new(stmt.span.start, first_block.map_or(stmt.span.end, |block| block.span.start + 1));
        self.notes.before(header.start, out);
        self.notes.inside(header.end, out);
        // A comment after a statement on one line is about all of it, so it stays with the header.
        if first_block.is_some()
            && !self.notes.has_comment_before(stmt.span.end)
            && !self.text(stmt.span).contains('\n')
        {
            self.notes.skip_to(stmt.span.end);
        }
        let comment = self.notes.trailing();
        let span = Span::new(
            header.start,
            header.start + self.text(header).trim_end_matches('{').trim_end().len().max(1) as u32,
        );
        if let Some(kind) = self.stmt_kind(&stmt.kind, span) {
            push_sparingly(out, Stmt { comment, ..Stmt::new(kind, span) });
        }
    }

    pub(super) fn stmt_kind(&mut self, kind: &Written, span: Span) -> Option<StmtKind> {
        Some(match kind {
            Written::Let { binding, mutable } => {
                let (var, value) = self.binding(binding, if *mutable { VarKind::Mutable } else { VarKind::Let })?;
                StmtKind::Let { var, value }
            }
            &Written::Assign { predicate, target, value } => match self.tree[target].kind {
                ExprKind::Name if predicate.is_none() => self.assign(self.tree[target].span, value)?,
                ExprKind::Index(_) => StmtKind::Store(self.store(target, predicate, value)?),
                _ => {
                    let error = Diagnostic::error(Code::NotAssignable, "this cannot be assigned");
                    let needed = if predicate.is_some() { "expected `b[i]`" } else { "expected a `var` or `b[i]`" };
                    return self.fail(error.label(self.tree[target].span, needed));
                }
            },
            Written::Allocate { name, element, extents, memory, condition } => {
                self.within_list_limit(extents.len(), *name)?;
                let checked: Vec<_> = extents.iter().map(|&extent| self.int32(extent, "an extent")).collect();
                let condition = condition.map(|condition| self.boolean(condition));
                let memory = memory.and_then(|word| self.one_of(word, "memory", &Memory::ALL.map(Memory::name)));
                let ty = self.valid_type(element.ty.reference(), element.span);
                StmtKind::Allocate(Allocate {
                    buffer: self.declare(*name, ty, VarKind::Buffer { rank: extents.len() as u16 })?,
                    extents: checked.into_iter().collect::<Option<_>>()?,
                    memory: memory.map(|position| Memory::ALL[position]),
                    condition: condition.flatten(),
                })
            }
            Written::Free(buffer) => StmtKind::Free(self.without_free_names(|it| it.buffer(*buffer, "freed"))?),
            Written::For { kind, device, var, min, extent, body } => {
                let device = device
                    .and_then(|word| self.one_of(word, "device", &DEVICES))
                    .map(|position| DEVICES[position].into());
                let (min, extent) = (self.int32(*min, "a loop's first value"), self.int32(*extent, "a loop's extent"));
                let mark = self.scope.mark();
                let var = self.declare(*var, Some(Type::INT32), VarKind::Loop);
                let body = self.loop_body(body);
                self.scope.leave(mark);
                StmtKind::For(Loop { kind: *kind, device, var: var?, min: min?, extent: extent?, body })
            }
            Written::While { condition, body } => {
                let (condition, body) = (self.boolean(*condition), self.loop_body(body));
                StmtKind::While { condition: condition?, body }
            }
            Written::If { arms, otherwise } => {
                let arms: Vec<_> =
                    arms.iter().map(|(condition, body)| (self.boolean(*condition), self.block(body))).collect();
                let otherwise = otherwise.as_ref().map(|block| self.block(block)).unwrap_or_default();
                let arms = arms.into_iter().map(|(condition, body)| Some(Arm { condition: condition?, body }));
                StmtKind::If { arms: arms.collect::<Option<_>>()?, otherwise }
            }
            Written::Block(annotation, body) => {
                let annotation = annotation.as_ref().and_then(|annotation| self.annotation(annotation)).map(Box::new);
                StmtKind::Block { annotation, body: self.block(body) }
            }
            Written::Break | Written::Continue if self.loops == 0 => {
                let error = Diagnostic::error(Code::Misplaced, format!("`{}` is outside a loop", self.text(span)));
                return self.fail(error.label(span, "no loop is around this"));
            }
            Written::Break => StmtKind::Break,
            Written::Continue => StmtKind::Continue,
            Written::Return(value) => self.return_value(*value, span)?,
            Written::Func(func) => {
                let error = Diagnostic::error(Code::Misplaced, "a function cannot be defined inside a block");
                return self.fail(error.label(func.name, "move this to the top level"));
            }
            Written::Expr(expr) => self.call_statement(*expr)?,
            Written::Label | Written::Goto(_) | Written::Branch { .. } | Written::Release(_) => {
                return self.mixed_forms(span, Form::Blocks);
            }
            Written::Broken(remains) => {
                self.broken(remains);
                return None;
            }
        })
    }

    fn int32(&mut self, expr: tree::ExprId, what: &str) -> Option<ExprId> {
        self.expect(expr, Type::INT32, Span::NONE, what)
    }

    pub(super) fn boolean(&mut self, expr: tree::ExprId) -> Option<ExprId> {
        self.expect(expr, Type::BOOL, Span::NONE, "a condition")
    }

    pub(super) fn loop_body(&mut self, body: &tree::Block) -> Block {
        self.loops += 1;
        let body = self.block(body);
        self.loops -= 1;
        body
    }

    /// The position of the word among `choices`.
    fn one_of(&mut self, word: Span, what: &str, choices: &[&str]) -> Option<usize> {
        let text = self.text(word);
        choices.iter().position(|&choice| choice == text).or_else(|| {
            let help = Help::respelling(word, text, choices.iter().copied())
                .or_else(|| Some(Help::new(format!("there are {}", words::list(choices, "and")))));
            let error = Diagnostic::error(Code::UnknownWord, format!("there is no {what} `{}`", words::excerpt(text)));
            self.fail(error.label(word, "not known").advise(help))
        })
    }

    fn assign(&mut self, name: Span, value: tree::ExprId) -> Option<StmtKind> {
        let is_unknown = self.scope.get(self.text(name)).is_none();
        let Some(var) = self.without_free_names(|checker| checker.resolve(name)) else {
            if let Some(error) = self.errors.pop_if(|error| is_unknown && error.span() == name) {
                let error = error.note(format!("a new variable needs `let` or `var`: `var {} = ...`", self.text(name)));
                let start = Span::new(name.start, name.start);
                // `var n = n + 1` would be no better.
                let written = self.text(self.tree[value].span);
                let reads_itself = tokens(written).any(|(_, range)| written[range] == *self.text(name));
                self.errors.push(if error.fix.is_some() || reads_itself { error } else { error.fix(start, "var ") });
            }
            return self.check_for_errors(value);
        };
        let Var { name: text, ty, kind, span: defined } = self.ir[var].clone();
        let copy = if self.block_scope.is_open { format!("{text}.1") } else { text.to_string() };
        let (what, help) = match kind {
            VarKind::Mutable => {
                return Some(StmtKind::Assign { var, value: self.expect(value, ty, defined, "the new value")? });
            }
            VarKind::Let => ("a `let`", format!("to change it later, declare it with `var {text} = ...`")),
            VarKind::Param => ("a parameter", format!("make a copy that can change: `var {copy} = {text}`")),
            VarKind::Loop => ("a loop variable", "for another step, use a `var` and a `while` loop".into()),
            VarKind::Buffer { .. } => ("a buffer", format!("store to an element: `{text}[0] = ...`")),
        };
        let error = Diagnostic::error(Code::NotAssignable, format!("`{text}` is {what}, so it cannot be assigned"));
        let error = error.label(name, "assigned here").label(defined, "defined here").help(help);
        self.fail(match self.let_before(defined) {
            Some(keyword) if kind == VarKind::Let => error.fix(keyword, "var"),
            _ => error,
        })
    }

    /// The `let` that defines the name at `span`, if that is in this source and not in an earlier input of the REPL.
    fn let_before(&self, span: Span) -> Option<Span> {
        let before = self.source.text.get(..span.start.checked_sub(self.source.base)? as usize)?;
        let start = before.trim_end().strip_suffix("let")?.len();
        Some(self.source.span(start..start + "let".len()))
    }

    fn return_value(&mut self, value: Option<tree::ExprId>, span: Span) -> Option<StmtKind> {
        let (ty, declared) = self.returns;
        let error = match (value, ty) {
            (None, Type::UNIT) => return Some(StmtKind::Return(None)),
            (Some(value), Type::UNIT) => Diagnostic::error(Code::TypeMismatch, "this function returns nothing")
                .label(self.tree[value].span, "but this is a value")
                .label(declared, "declared with no result")
                .help("declare the result after the parameters, as in `func name(...) -> int32 { ... }`"),
            (Some(value), _) => {
                return Some(StmtKind::Return(Some(self.expect(value, ty, declared, "the returned value")?)));
            }
            (None, _) => Diagnostic::error(Code::TypeMismatch, "this `return` needs a value")
                .label(span, "no value here")
                .label(declared, format!("the function returns {ty}")),
        };
        self.fail(error)
    }

    fn annotation(&mut self, annotation: &tree::Annotation) -> Option<Annotation> {
        Some(match *annotation {
            tree::Annotation::Produce(label) => Annotation::Produce(self.text(label).into()),
            tree::Annotation::Consume(label) => Annotation::Consume(self.text(label).into()),
            tree::Annotation::Attr { target, key, value } => {
                let (target, key, checked) =
                    (self.resolve(target), self.expect_string(key, "the key"), self.printed(value)?);
                if matches!(checked, Printed::Value(value) if self.ir.as_const(value).is_none()) {
                    let error = Diagnostic::error(Code::Misplaced, "the value of an `attr` must be a literal");
                    return self.fail(error.label(self.tree[value].span, "not a literal"));
                }
                Annotation::Attr { target: target?, key: key?, value: checked }
            }
        })
    }

    fn expect_string(&mut self, expr: tree::ExprId, what: &str) -> Option<Text> {
        self.string(expr).or_else(|| {
            let error = Diagnostic::error(Code::TypeMismatch, format!("{what} must be a string"));
            self.fail(error.label(self.tree[expr].span, "expected text in double quotes"))
        })
    }

    fn printed(&mut self, expr: tree::ExprId) -> Option<Printed> {
        if let Some(text) = self.string(expr) {
            return Some(Printed::Text(text));
        }
        let value = self.value(expr, None)?;
        let (ty, span) = (self.ir[value].ty, self.tree[expr].span);
        if ty.is_ref() {
            let error = Diagnostic::error(Code::WrongOperand, "a buffer or a reference cannot be printed");
            return self.fail(error.label(span, format!("this is {ty}")).advise(self.conversion_help(
                span,
                ty,
                Type::INT32,
            )));
        }
        Some(Printed::Value(value))
    }

    fn call_statement(&mut self, expr: tree::ExprId) -> Option<StmtKind> {
        let tree::Expr { kind, span } = self.tree[expr];
        if let ExprKind::Call(list) = kind {
            let (name, args) = self.tree.split(list);
            match (self.text(self.tree[name].span), args) {
                ("print", _) => {
                    let items: Vec<_> = args.iter().map(|&arg| self.printed(arg)).collect();
                    return Some(StmtKind::Print(items.into_iter().collect::<Option<_>>()?));
                }
                ("assert", &[condition, message]) => {
                    let (condition, message) = (self.boolean(condition), self.expect_string(message, "the message"));
                    return Some(StmtKind::Assert { condition: condition?, message: message? });
                }
                ("assert", _) => {
                    return self.fail(
                        call::wrong_count("assert", 2, args.len(), span).help("write `assert(condition, \"message\")`"),
                    );
                }
                _ => {}
            }
        }
        let checked = self.expr(expr, None)?;
        let help = match self.ir[checked].op {
            Op::Call(_) => return Some(StmtKind::Call(checked)),
            Op::Binary(BinaryOp::Eq) => "to assign, write `=`",
            _ if self.text(span).starts_with("--") => "there is no `--`; write `x = x - 1`",
            _ if self.text(span).starts_with('-') => "to continue the line above, end that line with the `-`",
            _ => "name it with `let`, or show it with `print(...)`",
        };
        self.fail(
            Diagnostic::error(Code::UnusedValue, "nothing uses this value").label(span, "not a statement").help(help),
        )
    }
}
