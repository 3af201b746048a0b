//! The long texts of passes and error codes, the short ones of every word, and the rows of the lists that help prints.

mod briefs;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub use self::briefs::{Brief, Kind, brief, briefs, looks_for};
use crate::diagnostic::{Code, Diagnostic, explanations, words};
use crate::passes::{self, PASSES};

/// A pass, a view, a lesson or a command, as a list shows it.
#[derive(Serialize)]
pub struct Item {
    pub name: &'static str,
    pub summary: &'static str,
}

#[derive(Serialize)]
pub struct Explanation {
    /// The ways to ask for a pass. An error code has none.
    pub usage: &'static [&'static str],
    pub markdown: String,
}

pub fn pass_list() -> Vec<Item> {
    PASSES.iter().map(|pass| Item { name: pass.name, summary: pass.summary() }).collect()
}

pub fn topics() -> impl Iterator<Item = &'static str> {
    passes::names().chain(explanations().map(|(code, _)| code))
}

/// The manual's words on precedence and on arithmetic.
pub fn operators() -> Explanation {
    let opening = |heading: &str| {
        let section = include_str!("../../docs/language.md").split_once(heading).unwrap_or_default().1;
        Vec::from_iter(section.lines().skip(2).take_while(|line| !line.is_empty())).join("\n")
    };
    Explanation { usage: &[], markdown: format!("{}\n\n{}\n", opening("## Expressions"), opening("## Arithmetic")) }
}

pub fn explain(topic: &str) -> Result<Explanation, Diagnostic> {
    if let Some(pass) = passes::find(topic) {
        return Ok(Explanation { usage: pass.usage, markdown: pass.explanation() });
    }
    let code = format!("E{:0>4}", topic.trim_start_matches(['E', 'e']));
    if let Some((_, text)) = explanations().find(|section| section.0 == code) {
        return Ok(Explanation { usage: &[], markdown: text.into() });
    }
    let help = words::did_you_mean(topic, passes::names());
    Err(Diagnostic::error(Code::Command, format!("`{}` is neither a pass nor an error code", words::excerpt(topic)))
        .help(help.unwrap_or("try a code such as `E0101`, or a pass such as `licm`".into())))
}
