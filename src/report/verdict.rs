//! The verdict of a check, in words. "Proved" is said only when the solver has covered every input.

use crate::diagnostic::{Sources, render, words};
use crate::ir::Function;
use crate::validate::equivalence::{Conclusion, Difference, Verdict};
use crate::validate::input::{Input, shell_word};

/// A few words for the REPL's line of counters.
pub fn brief(verdict: &Verdict) -> String {
    match *verdict {
        Verdict::Different(_) => "DIFFERENT BEHAVIOUR".into(),
        Verdict::Tested { inputs, stopped } if stopped == inputs => {
            "the same assertions fail on all inputs tried".into()
        }
        Verdict::Tested { inputs, .. } => format!("same behaviour on {}", words::count(inputs, "input")),
        Verdict::Stalled(_) => "it now RUNS ON where it ended (:equiv)".into(),
        Verdict::Unknown(_) => "behaviour not checked (:equiv)".into(),
    }
}

/// `entries` are those of the two programs. With `files`, a difference comes with commands that reproduce it.
pub fn full(conclusion: &Conclusion, entries: [&Function; 2], files: Option<[&str; 2]>, sources: &Sources) -> String {
    let verdict = match conclusion {
        Conclusion::Proved => return "proved: no input gives a difference\n".into(),
        Conclusion::Checked { verdict, .. } => verdict,
    };
    let mut text = match verdict {
        Verdict::Different(found) => format!("different: {}", difference(found, entries, files, sources)),
        Verdict::Tested { inputs, stopped } => {
            let stops = if *stopped == 0 { String::new() } else { format!(", {stopped} of which fail an assertion") };
            format!("tested: no difference on {}{stops}\n", words::count(*inputs, "input"))
        }
        Verdict::Stalled(input) => format!(
            "unknown: the second program runs on long after the first has ended\n{}",
            reproduce(input, None, entries, files)
        ),
        Verdict::Unknown(reason) => format!("unknown: {reason}\n"),
    };
    if let Conclusion::Checked { solver: Some(progress), .. } = conclusion {
        text += &format!("no proof: {progress}\n");
    }
    text
}

pub fn difference(found: &Difference, entries: [&Function; 2], files: Option<[&str; 2]>, sources: &Sources) -> String {
    render(&found.parting, sources) + &reproduce(&found.input, found.buffer, entries, files)
}

/// `buffer` is the position of a parameter whose contents are to be saved.
fn reproduce(input: &Input, buffer: Option<usize>, entries: [&Function; 2], files: Option<[&str; 2]>) -> String {
    let Some(files) = files else {
        let commands = input.flags(entries[0]).into_iter().map(|flag| format!("  :{}\n", &flag[2..].replace('\'', "")));
        let commands: String = commands.collect();
        return if commands.is_empty() {
            commands
        } else {
            format!("to see it, set the input and `:run`:\n{commands}")
        };
    };
    let command = |side: usize| {
        let entry = entries[side];
        let mut words = vec![format!("irlang run {}", shell_word(files[side]))];
        words.extend(input.flags(entry));
        words.extend(buffer.map(|position| {
            let (param, stem) = (&entry.params[position], ["first", "second"][side]);
            let extension = if matches!(param.extents().len(), 1 | 2) { "csv" } else { "npy" };
            format!("--out {}", shell_word(&format!("{}={stem}.{extension}", entry.ir[param.var].name)))
        }));
        format!("  {}\n", words.join(" "))
    };
    format!("to reproduce:\n{}{}", command(0), command(1))
}
