//! Statements.

use super::spelling::{bare, call, comment, to_word};
use super::suspects::Charge;
use super::vectors::lane_of;
use super::{Emitter, Shown};
use crate::diagnostic::words;
use crate::ir::*;

impl Emitter<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        let kept = self.body.open_buffers.len();
        block.iter().for_each(|stmt| self.stmt(stmt));
        self.end_down_to(kept);
        self.body.open_buffers.truncate(kept);
    }

    /// To be called before the operands of a statement are evaluated.
    pub(super) fn order(&mut self, operands: &[ExprId]) {
        self.body.is_ordered =
            self.describes_faults() || operands.iter().any(|&operand| self.ir[operand].traits.contains(Traits::CALLS));
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) {
        self.order(&stmt.operands());
        match &stmt.kind {
            StmtKind::Phi { .. } | StmtKind::Goto(_) | StmtKind::Branch { .. } | StmtKind::Release(_) => {
                unreachable!("`basic_block` writes what only block form has")
            }
            &StmtKind::Let { var, value } => self.bind(var, value),
            &StmtKind::Assign { var, value } => self.assign(&self.name(var), value),
            StmtKind::Store(store) => self.store(store),
            StmtKind::Allocate(allocate) => self.allocate(allocate, stmt.span),
            &StmtKind::Free(var) => self.free(var, stmt.span),
            StmtKind::For(header) => self.for_statement(stmt, header),
            StmtKind::While { condition, body } => self.braced("while (1)", |this| {
                let condition = this.expr(*condition);
                this.line(format!("if (!{condition}) break;"));
                this.line("step(run);");
                this.loop_body(body);
            }),
            StmtKind::If { arms, otherwise } => self.branches(arms, otherwise),
            StmtKind::Block { body, .. } => self.braced("", |this| this.block(body)),
            StmtKind::Break | StmtKind::Continue => {
                self.end_down_to(self.body.loops.last().copied().unwrap_or_default());
                self.line(if matches!(stmt.kind, StmtKind::Break) { "break;" } else { "continue;" });
            }
            StmtKind::Return(value) => {
                let value = value.map(|value| format!(" {}", self.expr_as_atom(value))).unwrap_or_default();
                self.end_down_to(0);
                self.line(format!("return{value};"));
            }
            StmtKind::Assert { condition, message } => {
                let (span, condition) = (self.ir[*condition].span, self.expr(*condition));
                if self.describes_faults() {
                    return self.suspect(
                        &format!("if (!{condition})"),
                        Charge::Assertion(message.clone()),
                        (span, None),
                        &[],
                    );
                }
                self.line(format!("{}; {}", call("require", &["run", &condition]), comment(message)));
            }
            StmtKind::Print(items) => {
                let items = Vec::from_iter(items.iter().map(|item| match item {
                    Printed::Text(text) => (Shown::Text(text.clone()), String::new()),
                    &Printed::Value(value) => (Shown::Value(self.ir[value].ty), self.expr_as_atom(value)),
                }));
                self.print(items);
            }
            &StmtKind::Call(call) => {
                let call = self.call(call);
                self.line(call + ";");
            }
            StmtKind::Note(note) if note.is_empty() => {}
            StmtKind::Note(note) => self.line(comment(note.text.trim_matches(['/', '*', ' ']))),
        }
    }

    pub(super) fn assign(&mut self, name: &str, value: ExprId) {
        let value = self.expr(value);
        self.line(format!("{name} = {};", bare(&value)));
    }

    pub(super) fn loop_body(&mut self, body: &Block) {
        self.body.loops.push(self.body.open_buffers.len());
        self.unit.deepest_nest = self.unit.deepest_nest.max(self.body.loops.len());
        self.block(body);
        self.body.loops.pop();
    }

    fn branches(&mut self, arms: &[Arm], otherwise: &Block) {
        // A condition that needs statements puts the rest of the chain within an `else`.
        let mut open = 1;
        for (position, Arm { condition, body }) in arms.iter().enumerate() {
            self.order(&[*condition]);
            let (lines, condition) = self.nested(|this| this.expr(*condition));
            let continues = position > 0 && lines.is_empty();
            if position > 0 && !continues {
                self.line("} else {");
                open += 1;
            }
            self.body.text += &lines;
            let opening = format!("{}if ({}) {{", if continues { "} else " } else { "" }, bare(&condition));
            self.under(opening, |this| this.block(body));
        }
        if !otherwise.is_empty() {
            self.under("} else {", |this| this.block(otherwise));
        }
        self.line("}".repeat(open));
    }

    /// Each item comes with the name of its value, if it has one. The strings stay with the host.
    pub(super) fn print(&mut self, items: Vec<(Shown, String)>) {
        let mut words = Vec::new();
        let outline = Vec::from_iter(items.iter().map(|(item, value)| match item {
            Shown::Text(text) => format!("\"{text}\""),
            Shown::Fault(_) => unreachable!("`suspect` writes those"),
            &Shown::Value(ty) => {
                words.extend((0..ty.lanes).map(|lane| to_word(ty.scalar, &lane_of(value, ty, &lane.to_string()))));
                ty.to_string()
            }
        }));
        let (line, count) = (self.unit.lines.len(), words.len());
        let words = if words.is_empty() { "0".into() } else { words.join(", ") };
        self.line(format!(
            "print(run, {line}, (u64[]){{{words}}}, {count}); {}",
            comment(&words::joined(outline, " "))
        ));
        self.unit.lines.push(items.into_iter().map(|item| item.0).collect());
        self.unit.stack_bytes += count * size_of::<u64>();
    }
}
