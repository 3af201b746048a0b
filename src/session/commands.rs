//! The table of REPL commands, and those that only move through or show the history.

use std::io::Write;
use std::path::PathBuf;

use super::help::{habit, how_to_apply};
use super::{Answer, Reply, Session, refuse, reply, say};
use crate::compare::{RemarkList, diff};
use crate::diagnostic::{Code, Diagnostic, Sources, words};
use crate::engine::Inputs;
use crate::host::shell;
use crate::ir::Program;
use crate::manual;
use crate::passes::{self, Pipeline};
use crate::views::{self, Style};

/// What follows a command, as far as completion needs to know.
#[derive(Clone, Copy, PartialEq)]
pub enum Completion {
    None,
    Path,
    Passes,
    Topic,
    Word,
    View,
    Switch,
    Lesson,
    Other,
}

pub struct Command {
    /// Its name, then its arguments. Those in brackets may be left out.
    pub(super) usage: &'static str,
    pub(super) help: &'static str,
    pub argument: Completion,
    run: fn(&mut Session, &str, &mut dyn Write) -> Answer,
}

impl Command {
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }
}

const fn command(
    usage: &'static str,
    help: &'static str,
    argument: Completion,
    run: fn(&mut Session, &str, &mut dyn Write) -> Answer,
) -> Command {
    Command { usage, help, argument, run }
}

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    command("load FILE", "start from a file", Completion::Path, |session, path, _| session.load(&session.as_path(path))),
    command("reload", "read that file again", Completion::None, |session, _, _| session.reload()),
    command("edit [N]", "change the program, or version N, in an editor", Completion::Other, |session, number, _| session.edit(number)),
    command("save FILE", "write the program", Completion::Path, |session, path, _| session.save(&session.as_path(path))),
    command("script FILE", "write the inputs so far, for `irlang replay`", Completion::Path, |session, path, _| session.save_script(&session.as_path(path))),
    command("reset", "start an empty session", Completion::None, |session, _, _| session.reset()),
    command("apply PASSES", "apply passes; for one, `:licm` will do", Completion::Passes, |session, list, _| session.apply(list)),
    command("opt", "apply the standard pipeline", Completion::None, |session, _, _| session.apply(Pipeline::STANDARD_NAME)),
    command("why [LINE]", "what the last pass did and left alone", Completion::Other, |session, line, _| session.why(line)),
    command("show [VIEW]", "the program, or a view; add `--dot`, `--steps` or `--json`", Completion::View, |session, view, _| session.show(view)),
    command("diff [A [B]]", "compare versions; by default, this and its parent", Completion::Other, |session, which, _| session.diff(which)),
    command("history", "list the versions", Completion::None, |session, _, _| reply(Reply::History(session.history.rows()))),
    command("undo", "go back a version", Completion::None, |session, _, _| session.step(-1, "undo")),
    command("redo", "go forward a version", Completion::None, |session, _, _| session.step(1, "redo")),
    command("goto N", "go to a version", Completion::Other, |session, number, _| session.go_to(number)),
    command("run", "run the program, and show the buffers that it wrote", Completion::None, |session, _, output| session.run(output)),
    command("stats", "its counters, beside those of version 0", Completion::None, |session, _, _| session.stats()),
    command("profile", "its work, by Func or by loop nest", Completion::None, |session, _, _| session.profile()),
    command("time", "its time as machine code, beside the previous version's", Completion::None, |session, _, _| session.time()),
    command("cache [SETTING]", "count cache misses: `on`, `off` or SIZE,WAYS,LINE", Completion::Switch, |session, setting, _| session.set_cache(setting)),
    command("equiv [A [B]]", "check that behaviour was kept; add `--prove`", Completion::Other, |session, request, _| session.equiv(request)),
    command("report FILE", "write the history as a web page", Completion::Path, |session, path, _| session.report(path)),
    command("arg [NAME=VALUE]", "set a parameter, or list the inputs", Completion::Other, |session, pairs, _| session.set("arg", pairs)),
    command("in NAME=FILE", "fill a buffer from a file, `1,2,3` or `random:8x8`", Completion::Path, |session, pairs, _| session.set("in", pairs)),
    command("out NAME=FILE", "have `:run` write a buffer", Completion::Path, |session, pairs, _| session.set("out", pairs)),
    command("size NAME=WxH", "set the extents of an `out` buffer", Completion::Other, |session, pairs, _| session.set("size", pairs)),
    command("entry NAME", "choose the function to run", Completion::Other, |session, name, _| session.set_entry(name)),
    command("set [FLAG VALUE]", "set a flag of `irlang repl`, or list them", Completion::Other, |session, request, _| session.set_flag(request)),
    command("type EXPR", "the type of an expression", Completion::Other, |session, text, _| session.type_of(text)),
    command("passes", "list the passes", Completion::None, |_, _, _| reply(Reply::Passes(manual::pass_list()))),
    command("explain PASS|CODE", "the long text of a pass or an error", Completion::Topic, |session, topic, _| session.explain(topic)),
    command("learn [LESSON]", "list the lessons, or start one", Completion::Lesson, |session, name, _| session.learn(&session.as_path(name))),
    command("next", "in a lesson: the next page", Completion::None, |session, _, _| session.turn_page(1)),
    command("back", "the page before", Completion::None, |session, _, _| session.turn_page(-1)),
    command("again", "this page, from its start", Completion::None, |session, _, _| session.turn_page(0)),
    command("check", "mark your answer to the exercise", Completion::None, |session, _, _| session.check_exercise()),
    command("hint", "a hint for it", Completion::None, |session, _, _| session.hint()),
    command("solution", "an answer to it", Completion::None, |session, _, _| session.solution()),
    command("help [WORD]", "this list; or a pass, a statement, a type or a built-in", Completion::Word, |session, word, _| session.help(word)),
    command("quit", "leave; so does Ctrl-D", Completion::None, |_, _, _| reply(Reply::Quit)),
];

/// Suggests the command or pass that `name` may be a slip for.
pub fn did_you_mean(name: &str) -> Option<String> {
    let known = COMMANDS.iter().map(Command::name).chain(passes::names());
    words::nearest(name, known).map(|nearest| format!("did you mean `:{nearest}`?"))
}

/// The name of the command or pass that `text` starts with, and the rest.
pub fn split(text: &str) -> (&str, &str) {
    let (name, rest) =
        text.split_at(text.find(|c: char| c.is_whitespace() || c == '(' || c == ',').unwrap_or(text.len()));
    match name {
        "q" | "exit" => ("quit", rest),
        "h" | "?" => ("help", rest),
        name => (name, rest),
    }
}

impl Session {
    /// A path as it is typed or completed: perhaps quoted or escaped, perhaps from `~`.
    pub(super) fn as_path(&self, text: &str) -> PathBuf {
        let words = shell::split(text).filter(|words| words.len() == 1);
        let text = words.as_ref().map_or(text.trim_matches('"'), |words| &words[0]);
        text.strip_prefix("~/").and_then(|rest| Some(self.host.home_folder()?.join(rest))).unwrap_or(text.into())
    }

    pub(super) fn command(&mut self, text: &str, output: &mut dyn Write) -> Answer {
        let (name, rest) = split(text);
        if let Some(pass) = passes::find(name) {
            if rest.trim_start().starts_with(|c| c != '(' && c != ',') {
                return refuse(
                    format!("only parentheses or a comma can follow `:{name}`"),
                    how_to_apply(pass, rest.trim()),
                );
            }
            return self.apply(text);
        }
        let Some(command) = COMMANDS.iter().find(|command| command.name() == name) else {
            let habit = habit(&format!(":{name}")).map(String::from);
            let word =
                manual::brief(name).map(|_| format!("code takes no colon; `:help {name}` shows how to write it"));
            let help = habit.or(word).or_else(|| did_you_mean(name)).unwrap_or("`:help` lists them".into());
            return refuse(format!("there is no command `:{}`", words::excerpt(name)), help);
        };
        let needs_argument = command.usage.split(' ').nth(1).is_some_and(|first| !first.starts_with('['));
        match rest.trim() {
            "" if needs_argument => {
                refuse(format!("`:{name}` needs an argument"), format!("write `:{}`", command.usage))
            }
            rest if name == "run" && rest.contains(|c: char| c == '=' || c.is_ascii_digit()) => {
                refuse("`:run` takes no argument", "set inputs first, with `:arg x=3` or `:in a=1,2,3`")
            }
            rest if !rest.is_empty() && command.argument == Completion::None => {
                refuse(format!("`:{name}` takes no argument"), format!("write just `:{name}`"))
            }
            rest => (command.run)(self, rest, output),
        }
    }

    fn reload(&mut self) -> Answer {
        match self.file.clone() {
            Some(path) => self.load(&path),
            None => refuse("no file has been loaded", "write `:load FILE`"),
        }
    }

    fn reset(&mut self) -> Answer {
        self.start_from(Program::default(), "empty", None);
        (self.inputs, self.cache) = (Inputs::default(), None);
        // A lesson stays open, and so the script must keep the way to it.
        if self.progress.is_some() {
            return say("the session is empty; `:again` brings back the lesson's page");
        }
        (self.sources, self.entries) = (Sources::default(), 0);
        self.transcript = self.settings();
        say("the session is empty")
    }

    fn show(&mut self, request: &str) -> Answer {
        let style = |word: &str| views::FLAGS.iter().find(|flag| flag.0 == word).map(|flag| flag.1);
        let (name, style) = match request.split_whitespace().collect::<Vec<_>>()[..] {
            [] => return reply(Reply::Code(self.program().to_string())),
            [name] if style(name).is_none() => (name, Style::Text),
            [name, flag] if let Some(style) = style(flag) => (name, style),
            [flag, name] if let Some(style) = style(flag) => (name, style),
            _ => {
                let problem = "`:show` takes one view, and perhaps `--dot`, `--steps` or `--json`";
                return refuse(problem, "write `:show cfg` or `:show live --steps`");
            }
        };
        let view = views::find(name)?;
        // This refuses an empty session.
        self.entry(self.program())?;
        let shown = view.show(self.program(), None, style, &self.sources)?;
        let note = shown.is_empty_answer().then(|| Reply::Note(format!("{}: try `:lower`", views::ONLY_BLOCKS)));
        Ok([Reply::View(shown)].into_iter().chain(note).collect())
    }

    fn why(&mut self, line: &str) -> Answer {
        let not_a_line = |_| Diagnostic::error(Code::Command, format!("`{line}` is not a line number"));
        let line: Option<usize> = (!line.is_empty()).then(|| line.parse()).transpose().map_err(not_a_line)?;
        let is_on_line = |span| self.sources.containing(span).map(|source| source.line_of(span.start)) == line;
        let wanted = |remark: &&passes::Remark| {
            line.is_none() || remark.diagnostic.labels.iter().any(|label| is_on_line(label.0))
        };
        match RemarkList::of(self.remarks.iter().filter(wanted), &self.sources) {
            list if !list.listed.is_empty() => reply(Reply::Remarks(list)),
            _ if self.remarks.is_empty() => {
                say("no remarks: apply a pass, such as `:licm`, that has something to look at")
            }
            _ => say("no remarks on that line of the source"),
        }
    }

    fn diff(&mut self, which: &str) -> Answer {
        let words: Vec<&str> = which.split_whitespace().collect();
        let Some((old, new)) = self.history.pair(&words, self.history.current().parent.unwrap_or(0))? else {
            return refuse("`:diff` compares two versions", "write `:diff A B`");
        };
        let hunks = diff::between(&self.history.program(old), &self.history.program(new));
        if hunks.is_empty() { say("no difference") } else { reply(Reply::Diff { pass: None, hunks }) }
    }

    fn step(&mut self, by: isize, verb: &str) -> Answer {
        if !self.history.go_to(self.history.position().wrapping_add_signed(by)) {
            return refuse(format!("there is nothing to {verb}"), "`:history` lists the versions");
        }
        self.arrive()
    }

    fn go_to(&mut self, number: &str) -> Answer {
        let number = self.history.number(number)?;
        self.history.go_to(number);
        self.arrive()
    }

    fn arrive(&mut self) -> Answer {
        self.remarks = self.history.current().remarks.clone();
        say(format!("now at [{}] {}", self.history.position(), self.history.current().title()))
    }
}
