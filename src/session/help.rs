//! `:help`: the list of commands, or what one word means; and the way from other prompts' habits to this one.

use super::commands::{self, COMMANDS};
use super::{Answer, Reply, Session, refuse, reply};
use crate::diagnostic::words;
use crate::ir::print;
use crate::manual::{self, Item, Kind};
use crate::passes::{self, Pass};
use crate::syntax::habits::names;
use crate::views;

/// The topics that list the words of one kind.
const LISTS: [(&str, Kind); 4] =
    [("statements", Kind::Statement), ("keywords", Kind::Keyword), ("types", Kind::Type), ("built-ins", Kind::BuiltIn)];

/// What other languages call things, and the words that explain them here.
const SYNONYMS: [(&str, &str); 8] = [
    ("loop loops", "for while"),
    ("array arrays list buffer buffers", "allocate new"),
    ("function functions def fn", "func"),
    ("variable variables assignment", "let var"),
    ("string strings", "print"),
    ("vector vectors", "int32x4 ramp"),
    ("pointer pointers reference references", "ref"),
    ("label labels block blocks", "goto phi"),
];

/// Parts of the names that textbooks give the optimisations, and the pass for each. The first that fits is taken.
const TEXTBOOK_NAMES: [(&str, &str); 17] = [
    ("folding, algebraic", "simplify"),
    ("constant prop", "const-prop"),
    ("copy prop", "copy-prop"),
    ("dead code, dead store, unreachable code", "dce"),
    ("common sub", "cse"),
    ("partial redundancy, lazy code motion", "pre"),
    ("invariant, code motion, hoisting", "licm"),
    ("local value numbering", "lvn"),
    ("value numbering", "gvn"),
    ("strength reduction", "strength-reduce"),
    ("single assignment", "to-ssa"),
    ("inlining", "inline"),
    ("fusion", "fuse"),
    ("fission, distribution", "distribute"),
    ("interchange", "reorder"),
    ("tiling", "tile"),
    ("wavefront", "skew"),
];

/// The pass that a phrase such as "dead-code elimination" or "loop unrolling" is about.
fn pass_called(phrase: &str) -> Option<&'static str> {
    let phrase = phrase.to_lowercase().replace('-', " ");
    let listed = TEXTBOOK_NAMES.iter().find(|(parts, _)| parts.split(", ").any(|part| phrase.contains(part)));
    if let Some(&(_, pass)) = listed {
        return Some(pass);
    }
    let word = phrase.strip_prefix("loop ").unwrap_or(&phrase).replace("isation", "ization");
    let stem = word.strip_suffix("ing").or(word.strip_suffix("ation")).unwrap_or(&word);
    passes::names().find(|name| name.trim_end_matches('e') == stem.trim_end_matches('e'))
}

/// What may follow `:help`, but for the error codes.
pub fn topics<'a>() -> impl Iterator<Item = &'a str> {
    let words = manual::briefs().iter().map(|brief| brief.name.as_str());
    let commands = COMMANDS.iter().map(|command| command.name());
    let all = words.chain(commands).chain(views::names()).chain(LISTS.map(|list| list.0)).chain(["operators"]);
    all.map(|topic| -> &'a str { topic })
}

/// What to do here instead of typing a word that other prompts take. In `habits.txt`, a word that could well be a
/// variable has a colon, and counts only with it.
pub fn habit(word: &str) -> Option<&'static str> {
    let mut habits = include_str!("habits.txt").lines().filter_map(|line| line.split_once(" = "));
    let is_meant = |listed: &str| listed == word || Some(listed) == word.strip_prefix(':');
    habits.find(|(words, _)| words.split(' ').any(is_meant)).map(|(_, advice)| advice)
}

/// The advice for a pass that is followed by words, as a shell's command would be.
pub fn how_to_apply(pass: &Pass, words: &str) -> String {
    let items: Vec<&str> = words.split([' ', ',']).filter(|item| !item.is_empty()).collect();
    if items.iter().all(|item| passes::find(item).is_some()) {
        format!("put commas between passes: `:{},{}`", pass.name, items.join(","))
    } else if pass.usage.contains(&pass.name) {
        format!("`:{}` works on the whole program: type the code first, or `:load` it", pass.name)
    } else if pass.usage[0].contains("(LOOP") {
        format!("write `:{}({})`", pass.name, words::excerpt(&items.join(", ")))
    } else {
        format!("write `:{}({})`", pass.name, words::excerpt(words))
    }
}

impl Session {
    pub(super) fn help(&self, request: &str) -> Answer {
        // `help("for")`, `:help select()` and `:help :load` all name a word.
        let topic = request.trim_start_matches(['(', '"', '\'', '`', ':', ' ']);
        let topic = topic.split(['(', ')', '"', '\'', '`', ' ']).next().unwrap_or_default();
        if matches!(topic, "" | "help" | "commands" | "views") {
            let commands = COMMANDS.iter().map(|command| Item { name: command.usage, summary: command.help }).collect();
            return reply(Reply::Help { commands, views: views::list() });
        }
        let mut replies = self.meanings(topic, request.starts_with(':'));
        if replies.is_empty() {
            replies = self.meanings(&topic.to_lowercase(), false);
        }
        // In `:help loop unrolling`, the first word has a meaning, but not the one that was asked for.
        if (replies.is_empty() || request.starts_with("loop "))
            && let Some(pass) = pass_called(request)
        {
            return self.explain(pass);
        }
        if !replies.is_empty() {
            return Ok(replies);
        }
        let is_own = self.names().iter().any(|name| name == topic);
        let own = is_own.then(|| format!("it is a name in your program; `:type {topic}` gives its type"));
        let foreign = names::foreign_type(topic).map(|ty| format!("here that type is `{ty}`"));
        let habit = || habit(topic).map(String::from).or_else(|| names::function_suggestion(topic));
        let help = own.or(foreign).or_else(habit).or_else(|| words::did_you_mean(topic, topics()));
        let lists = "`:help` lists the commands; try also `:help statements`, `:help built-ins` or `:passes`";
        refuse(format!("there is no help on `{}`", words::excerpt(topic)), help.unwrap_or(lists.into()))
    }

    /// All that the word means: `in` is a keyword and a command, and `ssa` a pass and a view.
    fn meanings(&self, word: &str, is_command: bool) -> Vec<Reply> {
        let mut replies = Vec::new();
        if let Some(id) = self.program().find(word).filter(|_| !is_command) {
            replies.push(Reply::Message(print::Context::of(self.program()).signature(&self.program()[id])));
        }
        match manual::brief(word) {
            Some(brief) if brief.kind != Kind::Pass && !is_command => replies.push(Reply::Brief(brief)),
            _ => replies.extend(manual::explain(word).ok().map(Reply::Explanation)),
        }
        if let Some(command) = COMMANDS.iter().find(|command| command.name() == commands::split(word).0) {
            replies.push(Reply::Message(format!(":{}  {}", command.usage, command.help)));
        }
        if let Some(view) = views::list().into_iter().find(|view| view.name == word) {
            replies.push(Reply::Message(format!(":show {}  {}", view.name, view.summary)));
        }
        if let Some(&(_, kind)) = LISTS.iter().find(|list| list.0 == word) {
            let listed = manual::briefs().iter().filter(|brief| brief.kind == kind);
            replies.push(Reply::Words(listed.map(|brief| brief.name.as_str()).collect()));
        }
        if let Some((_, ours)) = SYNONYMS.iter().find(|(theirs, _)| theirs.split(' ').any(|other| other == word)) {
            replies.extend(ours.split(' ').filter_map(manual::brief).map(Reply::Brief));
        }
        if word == "operators" || word.chars().all(|c| "+-*/%<>=!&|^~".contains(c)) {
            replies.push(Reply::Explanation(manual::operators()));
        }
        if word == "passes" {
            replies.push(Reply::Passes(manual::pass_list()));
        }
        replies
    }

    /// A word of the language has no long text, so it gets its short one.
    pub(super) fn explain(&self, topic: &str) -> Answer {
        match manual::brief(topic).filter(|_| passes::find(topic).is_none()) {
            Some(brief) => reply(Reply::Brief(brief)),
            None => reply(Reply::Explanation(manual::explain(topic)?)),
        }
    }
}
