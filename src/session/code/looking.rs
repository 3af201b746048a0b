//! Looking at data: the buffer that an expression refers to, and the buffers of an entry other than `main`.

use std::io::{self, Write};

use super::expression::shown_value;
use super::placing::{InMain, Typed};
use crate::diagnostic::{Diagnostic, words};
use crate::engine::{Argument, Executable};
use crate::ir::{Body, FuncId, Function, Program, Type};
use crate::session::{Answer, Reply, Session, Table};

impl Session {
    /// The elements of the buffer that the expression, a reference, leads to at the end of its function.
    pub(super) fn elements(
        &self,
        typed: Typed,
        placed: &InMain,
        arguments: Vec<Argument>,
        output: &mut dyn Write,
    ) -> Result<Reply, Diagnostic> {
        let showing = placed.showing();
        let Some(found) = Executable::new(&showing).inspect(placed.main, arguments, &self.limits, output)? else {
            return Ok(Reply::Message("`main` returns before it gets here".into()));
        };
        let name = words::excerpt(typed.text());
        Ok(match found.extents() {
            Ok(extents) => Reply::Buffer(Table::new(&name, found.element.to_string(), extents, |at| found.show(at))),
            Err(absence) => Reply::Value { text: absence.into(), ty: placed.ty().to_string() },
        })
    }

    /// The answer to an expression such as `result` or `result[0]`, whose names `main` does not have but the entry does.
    /// It sees the entry's parameters as a run leaves them. `None` if it is better taken for a formula.
    pub(super) fn after_entry(&mut self, typed: Typed, output: &mut dyn Write) -> Option<Answer> {
        let mut program = Program::clone(&self.written());
        let (id, entry) = self.entry(&program).ok()?;
        if &*entry.name == "main" && !typed.is_name() {
            return None;
        }
        let bound = self.inputs_for(entry).bind(&*self.host, entry);
        // The expression goes in a function that has the entry's parameters and does nothing else.
        program.functions.push(Function { body: Body::default(), returns: Type::UNIT, ..entry.clone() });
        let onlooker = FuncId(program.functions.len() as u32 - 1);
        let placed = typed.place_at_end_of(program, onlooker, false).ok()?;
        let (ir, mut uses_buffer) = (&placed.program[onlooker].ir, false);
        ir.for_each_use(placed.expr, |var, _| uses_buffer |= ir[var].ty.is_ref());
        match bound {
            Ok(arguments) if placed.ty() != Type::UNIT && (uses_buffer || typed.is_name()) => {
                Some(self.run_and_look(id, arguments, typed, &placed, output))
            }
            Err(missing) if uses_buffer && typed.is_name() => Some(Err(missing.into())),
            _ => None,
        }
    }

    fn run_and_look(
        &mut self,
        entry: FuncId,
        arguments: Vec<Argument>,
        typed: Typed,
        placed: &InMain,
        output: &mut dyn Write,
    ) -> Answer {
        let run = Executable::new(&placed.program).run(entry, arguments, &self.limits, &mut io::sink());
        run.result?;
        let shown = if placed.ty().is_ref() {
            self.elements(typed, placed, run.arguments, output)?
        } else {
            let mut printed = Vec::new();
            Executable::new(&placed.showing()).run(placed.main, run.arguments, &self.limits, &mut printed).result?;
            shown_value(&printed, placed.ty())
        };
        self.note(format!("this is its value after a run of `{}`", placed.program[entry].name));
        self.note_if_from_before_passes();
        Ok(vec![shown])
    }
}
