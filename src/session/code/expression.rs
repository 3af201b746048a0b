//! An expression typed into the REPL shows its value. One with unknown names, a formula, becomes `main`.

use std::io::Write;

use super::placing::{InMain, Typed};
use super::{is_made_of_statements, new_names, slips};
use crate::diagnostic::Diagnostic;
use crate::engine::Skipping;
use crate::ir::{FuncId, StmtKind, Type, print, verify};
use crate::session::{Answer, Reply, Session, refuse, say};

/// The reply for a value that a run has printed.
pub fn shown_value(printed: &[u8], ty: Type) -> Reply {
    Reply::Value { text: String::from_utf8_lossy(printed).trim_end_matches('\n').into(), ty: ty.to_string() }
}

impl Session {
    pub(in crate::session) fn type_of(&mut self, text: &str) -> Answer {
        let (source, tree) = self.parse(text)?;
        let Some(typed) = Typed::lone(&source, &tree) else {
            return refuse("that is not an expression", "write `:type EXPR`");
        };
        say(typed.place_in(self.without_formula()?)?.ty().to_string())
    }

    pub(super) fn expression(&mut self, typed: Typed, output: &mut dyn Write) -> Answer {
        if typed.seems_to_divide() {
            self.note("`//` starts a comment; to divide, write `/`, which rounds integers down".into());
        }
        let placed = typed.place_in(self.without_formula()?);
        if !placed.as_ref().is_ok_and(|placed| placed.unknowns().is_empty())
            && let Some(answer) = self.after_entry(typed, output)
        {
            return answer;
        }
        let placed = placed?;
        if !placed.unknowns().is_empty() {
            self.check_is_no_slip(typed, &placed)?;
            return self.formula(typed, typed.isolate(placed)?);
        }
        match placed.ty() {
            Type::UNIT => self.statements(typed.source, typed.tree, output),
            _ => self.value(typed, typed.isolate(placed)?, output),
        }
    }

    fn value(&mut self, typed: Typed, mut placed: InMain, output: &mut dyn Write) -> Answer {
        let may_write = placed.may_write();
        let main = &placed.program[placed.main];
        // If `main` lacks an input, this says which.
        let mut old_output = Skipping::new(usize::MAX, output);
        self.execute(&placed.program, placed.main, &mut old_output)?;
        let seen = old_output.seen;
        let shown = if placed.ty().is_ref() {
            let arguments = self.inputs_for(main).bind(&*self.host, main)?;
            self.elements(typed, &placed, arguments, &mut Skipping::new(seen, output))?
        } else {
            let mut printed = Vec::new();
            let run = self.execute(&placed.showing(), placed.main, &mut Skipping::new(seen, &mut printed));
            run.inspect_err(|_| _ = output.write_all(&printed))?;
            shown_value(&printed, placed.ty())
        };
        // What a call stores must still be there for the next input.
        if placed.uses_main && may_write {
            self.commit_typed(placed.into_statement(), typed.source, false);
        } else {
            self.note_if_from_before_passes();
        }
        Ok(vec![shown])
    }

    pub(super) fn note_if_from_before_passes(&mut self) {
        let (written, current) = (self.history.as_written(), self.history.position());
        if written != current {
            self.note(format!("this is its value in [{written}], from before the passes; `:run` runs [{current}]"));
        }
    }

    /// Whether `main` came from a file or a `func`, and is more than statements that were typed at the prompt.
    fn has_declared_main(&self) -> bool {
        let written = self.written();
        let is_declared = |main: FuncId| self.file.is_some() || !is_made_of_statements(&written[main]);
        !self.history.current().is_formula && written.find("main").is_some_and(is_declared)
    }

    /// Makes `main` return the expression.
    fn formula(&mut self, typed: Typed, mut placed: InMain) -> Answer {
        let (main, expr, ty) = (placed.main, placed.expr, placed.ty());
        placed.program.functions[main.index()].returns = ty;
        let mut program =
            placed.ending_with(if ty == Type::UNIT { StmtKind::Call(expr) } else { StmtKind::Return(Some(expr)) });
        super::refresh_effects(&mut program);
        // It fails if something calls `main`, or `main` returns early.
        if verify::verify(&program).is_err() {
            return refuse("`main` cannot be made to return this expression", "`:reset` starts afresh");
        }
        let mut replies = vec![Reply::Code(print::Context::of(&program).function(&program[main]))];
        let mut value = Vec::new();
        if !placed.uses_main && self.execute(&program, main, &mut value).is_ok() {
            replies.push(shown_value(&value, ty));
        }
        if typed.is_name() {
            let name = typed.text();
            replies.push(Reply::Message(format!(
                "`{name}` is new, so it is a parameter; `let {name} = 1` would define it"
            )));
        }
        if self.has_declared_main() {
            self.note_that_main_gives_way();
        }
        self.commit_typed(program, typed.source, true);
        Ok(replies)
    }

    /// Fails if the unknown name looks like a misspelt variable, or a command without its colon.
    ///
    /// A name on its own leaves a pass nothing to do, so it is a slip too if it would replace a program.
    fn check_is_no_slip(&self, typed: Typed, placed: &InMain) -> Result<(), Diagnostic> {
        let (function, input) = (&placed.program[placed.main], &typed.source.text);
        let unknown = &function.ir[placed.unknowns()[0].var];
        let error = slips::unknown_name(&unknown.name).label(unknown.span, "not defined");
        if let Some(help) = self.misdirected(input) {
            return Err(error.help(help));
        }
        new_names::check_spellings(function, placed.unknowns(), false)?;
        for param in placed.unknowns() {
            self.check_is_no_function(&function.ir[param.var])?;
        }
        let would_replace = !self.history.current().is_formula && !self.program().functions.is_empty();
        match self.lone_word(input) {
            Some(help) => Err(error.help(help)),
            None if would_replace && typed.is_name() => {
                Err(error.help(format!("`let {} = 1` would define it; `:show` prints the program", unknown.name)))
            }
            None => Ok(()),
        }
    }
}
