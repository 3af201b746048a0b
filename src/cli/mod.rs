//! The command line.

mod args;
mod assignment;
mod autograder;
mod bench;
mod drafts;
mod editor;
mod equiv;
mod examples;
mod grade;
mod loader;
mod lsp;
mod optimise;
mod page;
mod playback;
mod profile;
mod prompt;
mod prove;
mod recall;
mod repl;
mod run;
mod show;
mod submission;
mod system;
mod terminal;
mod test;
mod test_analysis;
mod text;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command, DumpArgs};
use self::repl::Repl;
pub use self::system::System;
use self::terminal::Output;
use crate::diagnostic::{Diagnostic, Sources};
use crate::{files, lesson, manual, report, service};

/// The errors that are still to be shown. None, if the command has shown its own.
type Status = Result<(), Vec<Diagnostic>>;

/// Does what the process's arguments ask.
pub fn main() -> ExitCode {
    let Cli { command, dumps } = Cli::parse();
    let command = command.unwrap_or(Command::Repl { file: None, limits: args::LimitArgs::default() });
    let (mut sources, mut output) = (Sources::default(), Output::new());
    match dispatch(command, &dumps, &mut sources, &mut output) {
        Ok(()) => ExitCode::SUCCESS,
        Err(errors) => {
            terminal::inform(&report::errors(&errors, &sources));
            ExitCode::FAILURE
        }
    }
}

fn dispatch(command: Command, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    match command {
        Command::Repl { file, limits } => Repl::new(limits.into(), dumps.hints()?, output).start(file.as_deref()),
        Command::Learn { lesson: Some(name), limits } => Repl::new(limits.into(), dumps.hints()?, output).learn(&name),
        Command::Learn { lesson: None, .. } => {
            Ok(output.plain(&report::manual::lessons(&lesson::list(), "irlang learn"))?)
        }
        Command::Replay { script, limits } => Repl::new(limits.into(), dumps.hints()?, output).replay(&script),
        Command::Run(args) => run::run(args, dumps, sources, output),
        Command::Opt(args) => optimise::opt(args, dumps, sources, output),
        Command::Check { files, message_format } => text::check(&files, message_format, dumps, output),
        Command::Fmt(args) => text::fmt(&args, dumps, output),
        Command::Show(args) => show::show(args, dumps, sources, output),
        Command::Import { file, output: to } => text::import(&file, to, dumps, sources, output),
        Command::Equiv(args) => equiv::equiv(args, dumps, sources, output),
        Command::Profile(args) => profile::profile(args, dumps, sources, output),
        Command::Compare(args) => profile::compare(args, dumps, sources, output),
        Command::Prove { file, timeout } => prove::prove(&file, timeout, sources, output),
        Command::Test(args) if args.analysis.is_some() => test_analysis::test(&args, dumps, sources, output),
        Command::Test(args) => test::test(args, dumps, sources, output),
        Command::Bench(args) => bench::bench(args, dumps, sources, output),
        Command::Assignment(args) => assignment::assignment(&args, sources, output),
        Command::Grade(args) => grade::grade(&args, dumps, sources, output),
        Command::Report(args) => page::report(args, dumps, sources, output),
        Command::Lsp { .. } => lsp::serve(dumps, output),
        Command::Examples { folder } => examples::write(&folder, output),
        Command::Answer => {
            let request = std::io::read_to_string(std::io::stdin());
            let request = request.map_err(|error| files::failure("read", "standard input".as_ref(), error))?;
            Ok(output.plain(&service::answer(&System, &request))?)
        }
        Command::Passes => Ok(output.styled(&report::manual::passes(&manual::pass_list()))?),
        Command::Explain { topic } => Ok(output.styled(&report::manual::explanation(&manual::explain(&topic)?))?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "irlang", &mut script);
            Ok(output.plain(&String::from_utf8_lossy(&script))?)
        }
    }
}
