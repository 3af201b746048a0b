//! Telling a slip of the fingers, or a habit from another prompt, from code, so that it does not change the program.

use crate::diagnostic::{Code, Diagnostic, words};
use crate::ir::{Function, Param, Var, VarKind, walk};
use crate::manual::{self, Kind};
use crate::passes;
use crate::session::commands::{self, COMMANDS};
use crate::session::{Session, help};

impl Session {
    fn has_name(&self, name: &str) -> bool {
        self.names().iter().any(|own| own == name)
    }

    /// What the input asks `:help` about, if it is `help`, `help for`, `help(for)`, `?for` or `for?`.
    pub(super) fn question<'t>(&self, input: &'t str) -> Option<&'t str> {
        let input = input.trim();
        let topic = match input.strip_prefix("help") {
            Some(rest) if (rest.is_empty() || rest.starts_with([' ', '('])) && !self.has_name("help") => rest,
            _ if input.starts_with('?') || input.ends_with('?') => input.trim_matches('?'),
            _ => return None,
        };
        let topic = topic.trim_matches([' ', '(', ')', '"', '\'']);
        let is_word = topic.chars().all(|c| c.is_alphanumeric() || "_-:".contains(c)) && !topic.starts_with('-');
        is_word.then_some(topic)
    }

    /// What to type instead, if the input is a command without its colon, a file's name, or meant for another program.
    pub(super) fn misdirected(&self, input: &str) -> Option<String> {
        // `inline - lets` stands for `inline-lets`.
        let joined = input.trim().replace(" - ", "-");
        let input = if passes::find(commands::split(&joined).0).is_some() { &joined } else { input.trim() };
        if [".hir", ".stmt", ".json"].iter().any(|end| input.ends_with(end)) && !input.contains(' ') {
            return Some(format!("to read that file, write `:load {}`", words::excerpt(input)))
                .filter(|_| !self.has_name(input));
        }
        // Other prompts mark their commands in these ways.
        let input = input.trim_start_matches(['/', '.', '\\', '%', '!']).trim_start_matches("--");
        let input = input.trim_end_matches(';').trim_end_matches("()");
        let (name, rest) = commands::split(input);
        // `size = 3`, `time / 2` and `size - 1` are code, but `load /a.hir` and `opt -p` are not.
        let operators = ['=', '[', '+', '*', '%', '<', '>', '&', '|', '^', '!'];
        let is_code = rest.trim_start().starts_with(operators) || rest.starts_with(" / ") || rest.starts_with(" - ");
        if is_code && !name.ends_with("cout") || self.has_name(name) {
            return None;
        }
        if ["quit", "exit"].iter().any(|word| name.eq_ignore_ascii_case(word)) {
            return Some("to leave, type `:quit` or `:q`, or press Ctrl-D".into());
        }
        if COMMANDS.iter().any(|command| command.name() == name) || passes::find(name).is_some() {
            return Some(format!("commands start with a colon: `:{}`", words::excerpt(input)));
        }
        help::habit(name).map(String::from)
    }

    /// The advice for an unknown word on its own, if it is a word of the language, or nearly a command.
    pub(super) fn lone_word(&self, input: &str) -> Option<String> {
        let word = input.trim();
        // A formula's parameters do not count, since the next formula takes its place.
        if let Ok((_, entry)) = self.entry(self.program())
            && !self.history.current().is_formula
            && entry.inputs().any(|var| *entry.ir[var].name == *word)
        {
            return Some(format!(
                "it is a parameter of `{}`, and has a value once `:arg` and `:in` set the inputs",
                entry.name
            ));
        }
        let is_word = word.len() > 3 && word.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
        how_to_write(word).or_else(|| commands::did_you_mean(word).filter(|_| is_word))
    }

    /// Fails if a name that has just become a parameter is that of a function.
    pub(super) fn check_is_no_function(&self, new: &Var) -> Result<(), Diagnostic> {
        let Var { name, span, .. } = new;
        if self.program().find(name).is_none() {
            return Ok(());
        }
        Err(unknown_name(name)
            .label(*span, "not defined")
            .help(format!("`{name}` is a function; call it with `{name}(...)`")))
    }
}

/// Fails if a name that has just become one of the parameters `added` to `main` was surely meant for an older variable.
pub fn check_spellings(main: &Function, added: &[Param], is_statement: bool) -> Result<(), Diagnostic> {
    let added: Vec<&Var> = added.iter().map(|param| &main.ir[param.var]).collect();
    let bound = walk::binders(main).into_iter().map(|var| &main.ir[var]);
    let older: Vec<&Var> = bound.filter(|var| added.iter().all(|new| new.span != var.span)).collect();
    for new in &added {
        let error = unknown_name(&new.name).label(new.span, "not defined");
        // Short names are all near each other, and a loop's `i` is often used again.
        let is_long = new.name.len() > 2;
        let is_meant = |old: &&&Var| old.name == new.name && (is_long || is_statement && old.kind != VarKind::Loop);
        if let Some(ended) = older.iter().rfind(is_meant) {
            let help = format!("to use it after its block, declare it above that: `var {} = 0`", new.name);
            return Err(error.label(ended.span, "the scope of this one has ended").help(help));
        }
        if is_long && let Some(help) = words::did_you_mean(&new.name, older.iter().map(|var| &*var.name)) {
            return Err(error.help(help));
        }
    }
    Ok(())
}

/// Gives the first error a next step, if it has none. `input` is what failed.
pub fn lead_on(input: &str, errors: &mut [Diagnostic]) {
    let Some(error) = errors.first_mut().filter(|error| !error.has_advice()) else { return };
    let first_word = input.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let help = match error.code {
        None | Some(Code::Interrupted) => return,
        Some(Code::File) if input.contains(":load") => "Tab completes a path, from where irlang was started".into(),
        Some(Code::UnknownFunction) => {
            "`:help built-ins` lists the functions, and `:help func` shows how to define one".into()
        }
        Some(Code::Syntax) => how_to_write(first_word)
            .unwrap_or("`:help statements` and `:help operators` say what can be written".into()),
        Some(Code::ArgumentCount) if let Some(usage) = how_to_write(first_word) => usage,
        Some(code) => format!("`:explain {code}` says more"),
    };
    *error = error.clone().help(help);
}

/// The input with its quotes, if it is like `print(hello)`.
pub fn forgotten_quotes(input: &str) -> Option<String> {
    let text = input.trim().strip_prefix("print(")?.strip_suffix(')')?;
    let is_prose = text.split(", ").all(|word| word.len() > 2 && word.chars().all(char::is_alphabetic));
    is_prose.then(|| format!("print(\"{}\")", words::excerpt(text)))
}

pub fn unknown_name(name: &str) -> Diagnostic {
    Diagnostic::error(Code::UnknownName, format!("there is no `{}` here", words::excerpt(name)))
}

fn how_to_write(word: &str) -> Option<String> {
    let brief = manual::brief(word)?;
    Some(match brief.kind {
        Kind::Type => format!("`{word}` is a type, as in `let x: {} = ...`; `:help {word}` says more", brief.usage),
        _ => format!("write `{}`; `:help {word}` says more", brief.usage),
    })
}
