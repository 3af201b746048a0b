//! Runs a pass of your own, in any language, on the JSON form.
//!
//! `exec(python3 my_pass.py)` starts the command, gives it the program as JSON
//! on standard input, and reads the new program from its standard output. That
//! is checked like any source, and must keep every function and signature.
//! It may add remarks, and what it writes to standard error becomes one too.
//!
//! The command is split into words as a shell would split it, but no shell
//! reads it. It runs with your rights: irlang does not sandbox it.
//! [Write your own pass](own-pass.md) has the form, the limits and examples, and
//! [the Python library](python.md) does the reading and writing for you.

pub mod command;
pub mod text;

use std::fmt;

use self::command::{Command, with_log};
use super::{Options, RemarkKind, Remarks, Request};
use crate::diagnostic::{Code, Diagnostic, Sources, words};
use crate::files;
use crate::host::Host;
use crate::ir::equal::{same_function, same_signature};
use crate::ir::{Program, print};
use crate::json::{self, Origins, PassRemark};

/// Makes a program and remarks of what the command wrote.
type ReadReply<'a> = Box<dyn FnOnce(String) -> Result<(Program, Vec<PassRemark>), Vec<Diagnostic>> + 'a>;

/// A form for programs to travel in: it gives the command's input, and the way to read its output.
type WireFormat = fn(&Program) -> Result<(String, ReadReply<'_>), Diagnostic>;

/// A pass that another program carries out.
#[derive(Clone)]
pub struct ExternalPass {
    command: Command,
    form: WireFormat,
}

impl fmt::Display for ExternalPass {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.command.fmt(f)
    }
}

pub fn configure(request: &Request) -> Result<ExternalPass, Diagnostic> {
    configure_with(request, |program| {
        let mut origins = Origins::new();
        let input = json::in_ascii(json::write(program, Some(&mut origins))?);
        let read = move |reply| json::read_reply(&*Sources::default().add("the output", reply)?, &origins);
        Ok((input, Box::new(read)))
    })
}

fn configure_with(request: &Request, form: WireFormat) -> Result<ExternalPass, Diagnostic> {
    let inside = request.source.slice(request.span).split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
    let command = Command::parse(inside.unwrap_or_default()).ok_or_else(|| request.bad_arguments())?;
    Ok(ExternalPass { command, form })
}

impl ExternalPass {
    /// Replaces the program by the one that the command gives back, and says whether that differs.
    pub fn run(
        &self,
        host: &dyn Host,
        program: &mut Program,
        options: Options,
        remarks: &mut Remarks,
    ) -> Result<bool, Diagnostic> {
        let (input, read) = (self.form)(program)?;
        let (output, log) = self.command.exchange(host, &input, options)?;
        let (result, own_remarks) = accept(self, program, output, read).map_err(|error| with_log(error, &log))?;
        for PassRemark { message, span, is_left_alone } in own_remarks {
            let kind = if is_left_alone { RemarkKind::Declined } else { RemarkKind::Done };
            remarks.add(kind, |_| Diagnostic::remark(message).label(span, "here"));
        }
        if !log.is_empty() {
            remarks.done(|_| with_log(Diagnostic::remark(format!("{self} finished")), &log));
        }
        let is_same = program.functions.iter().zip(&result.functions).all(|(old, new)| same_function(old, new));
        *program = result;
        Ok(!is_same)
    }
}

/// The program in `output`, if it can stand in for `old`.
fn accept(
    command: &ExternalPass,
    old: &Program,
    output: Vec<u8>,
    read: ReadReply,
) -> Result<(Program, Vec<PassRemark>), Diagnostic> {
    let refusal = |what: &str| Diagnostic::error(Code::PassOutput, format!("{command} {what}"));
    let output = files::decode("the output", output).map_err(|_| refusal("wrote text that is not UTF-8"))?;
    if output.trim().is_empty() && !old.to_string().trim().is_empty() {
        return Err(refusal("wrote nothing").help(
            "a pass writes the whole program to standard output; with the Python library, end the file with `my_pass.main()`",
        ));
    }
    let (new, remarks) = read(output).map_err(|mut errors| {
        let mut error = errors.swap_remove(0);
        error.message = format!("{command} gave back an invalid program: {}", error.message);
        error.code = Some(Code::PassOutput);
        if error.labels.is_empty() {
            error
        } else {
            error.note("the labels show where these nodes were before the pass")
        }
    })?;

    let names = |program: &Program| program.functions.iter().map(|each| each.name.clone()).collect::<Vec<_>>();
    if names(old) != names(&new) {
        let list = |program| words::excerpt(&words::joined(names(program), ", "));
        let error = refusal("added, dropped or reordered functions");
        return Err(error.note(format!("before: {}\nafter:  {}", list(old), list(&new))));
    }
    if let Some((before, after)) = old.functions.iter().zip(&new.functions).find(|(a, b)| !same_signature(a, b)) {
        let printer = print::Context::of(old);
        return Err(refusal(&format!("changed the signature of `{}`", before.name))
            .label(before.span, "this function")
            .note(format!("before: {}\nafter:  {}", printer.signature(before), printer.signature(after))));
    }
    Ok((new, remarks))
}
