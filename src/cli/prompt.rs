//! Reading one input from the terminal, a line at a time.

use rustyline::Editor;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;

use super::editor::Assistant;
use crate::session;

/// What the user did at the prompt.
pub enum Entry {
    /// It may hold several inputs, if it was pasted.
    Text(String),
    /// Ctrl-C, and whether whole lines had been entered by then.
    Cancelled { had_lines: bool },
    /// Ctrl-D.
    End,
}

/// Reads lines until they make an input, and adds them to the line history as one item, even if they are cancelled.
/// `offer` is what the first line starts as.
pub fn read(editor: &mut Editor<Assistant, FileHistory>, prompt: &str, offer: &str) -> rustyline::Result<Entry> {
    let continuation = format!("{:>1$}", "...> ", prompt.len());
    let mut lines: Vec<String> = Vec::new();
    loop {
        if let Some(assistant) = editor.helper_mut() {
            assistant.start_line_after(&lines.join("\n"));
        }
        let (prompt, offer) = if lines.is_empty() { (prompt, offer) } else { (continuation.as_str(), "") };
        match editor.readline_with_initial(prompt, (offer, "")) {
            Ok(line) => {
                lines.push(line);
                if waits(&lines.join("\n")) {
                    continue;
                }
            }
            Err(ReadlineError::Eof) if lines.is_empty() => return Ok(Entry::End),
            // What there is so far is handed in, and its error says what it lacks.
            Err(ReadlineError::Eof) => {}
            Err(ReadlineError::Interrupted) => {
                let had_lines = !lines.is_empty();
                lines.extend(editor.helper().map(Assistant::line).filter(|line| !line.is_empty() && line != offer));
                editor.add_history_entry(lines.join("\n"))?;
                return Ok(Entry::Cancelled { had_lines });
            }
            Err(error) => return Err(error),
        }
        let text = lines.join("\n");
        editor.add_history_entry(text.as_str())?;
        return Ok(Entry::Text(text));
    }
}

/// Two blank lines hand in an input even if a bracket is still open, and so does a command such as `:help` after code.
fn waits(text: &str) -> bool {
    let is_command = |line: &str| line.trim_start().starts_with(':');
    let gives_up = text.ends_with("\n\n") || !is_command(text) && text.lines().last().is_some_and(is_command);
    session::is_incomplete(text) && !gives_up
}
