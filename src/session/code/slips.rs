//! Telling a slip of the fingers, or a habit from another prompt, from code, so that it does not change the program.

use crate::diagnostic::{Code, Diagnostic, Source, words};
use crate::ir::{BinaryOp, Function, StmtKind, Var, walk};
use crate::manual::{self, Kind};
use crate::passes;
use crate::session::commands::{self, COMMANDS};
use crate::session::{Session, help};
use crate::syntax::tree::{Expr, ExprKind, Tree};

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

    /// Fails if a name that has just become a parameter is that of a function, as in `f + 1`, `min[1, 2]` or `print -x`.
    pub(super) fn check_is_no_function(&self, new: &Var) -> Result<(), Diagnostic> {
        let Var { name, span, ty, .. } = new;
        let error = unknown_name(name).label(*span, "not defined");
        if self.program().find(name).is_some() {
            return Err(error.help(format!("`{name}` is a function; call it with `{name}(...)`")));
        }
        // A number may well be called `max` or `x2`, so only the brackets show that a built-in was meant.
        let is_built_in = manual::briefs().iter().any(|brief| brief.kind == Kind::BuiltIn && *brief.name == **name);
        if is_built_in && ty.is_ref() || matches!(&**name, "print" | "assert") {
            return Err(error.maybe_help(how_to_write(name)));
        }
        Ok(())
    }
}

/// Whether `main` has a `print` that starts at `offset` or later.
pub fn prints_from(main: &Function, offset: u32) -> bool {
    let mut prints = false;
    walk::for_each_stmt(&main.body, &mut |stmt| {
        prints |= stmt.span.start >= offset && matches!(stmt.kind, StmtKind::Print(_));
    });
    prints
}

/// Whether the code has a `^` that reads as a power, as in `x^2` or `2^n`.
pub fn seems_to_raise(source: &Source, tree: &Tree) -> bool {
    let is_power = |expr: &Expr| match expr.kind {
        ExprKind::Binary(BinaryOp::BitXor, left, right) => {
            matches!(source.slice(tree[left].span), "2" | "10") || {
                // `x^2 + 1` groups as `x^(2 + 1)`, so the exponent is only the start of the operand.
                let mut words = source.slice(tree[right].span).split(|c: char| !c.is_alphanumeric());
                matches!(words.next(), Some("2" | "3"))
            }
        }
        _ => false,
    };
    tree.expressions().iter().any(is_power)
}

/// Gives the first error a next step, if it has none. `input` is what failed.
pub fn lead_on(input: &str, errors: &mut [Diagnostic]) {
    let Some(error) = errors.first_mut().filter(|error| !error.has_advice()) else { return };
    let first_word = input.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let help = match error.code {
        None | Some(Code::Interrupted) => return,
        Some(Code::File) if input.contains(":load") => {
            "Tab completes a path, from where irlang was started; at the shell, `irlang examples` writes `examples/` there".into()
        }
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
