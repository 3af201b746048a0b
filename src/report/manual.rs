//! The list of passes, and the long texts of passes and error codes.

use super::highlight::highlight;
use crate::diagnostic::{Code, Diagnostic, explanations, words};
use crate::passes::{self, PASSES};

pub fn pass_list() -> String {
    PASSES.iter().map(|pass| format!("{:<14}{}\n", pass.name, pass.summary())).collect()
}

pub fn topics() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name).chain(explanations().map(|(code, _)| code))
}

pub fn explain(topic: &str) -> Result<String, Diagnostic> {
    if let Some(pass) = passes::find(topic) {
        return Ok(format!("{}\n\n{}", pass.usage.join(", "), for_terminal(&pass.explanation())));
    }
    let code = format!("E{:0>4}", topic.trim_start_matches(['E', 'e']));
    explanations().find(|section| section.0 == code).map(|section| for_terminal(section.1)).ok_or_else(|| {
        let help = words::did_you_mean(topic, PASSES.iter().map(|pass| pass.name));
        Diagnostic::error(Code::Command, format!("`{}` is neither a pass nor an error code", words::excerpt(topic)))
            .help(help.unwrap_or("try a code such as `E0101`, or a pass such as `licm`".into()))
    })
}

/// Markdown, with its code indented and coloured instead of fenced.
fn for_terminal(markdown: &str) -> String {
    let mut fence: Option<&str> = None;
    let mut text = String::new();
    for line in markdown.lines() {
        match (line.strip_prefix("```"), fence) {
            (Some(language), None) => fence = Some(language),
            (Some(_), Some(_)) => fence = None,
            (None, Some(language)) if language.starts_with("hir") => text += &format!("    {}\n", highlight(line)),
            (None, Some(_)) => text += &format!("    {line}\n"),
            (None, None) => text += &format!("{line}\n"),
        }
    }
    text
}
