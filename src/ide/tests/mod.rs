//! `cases.toml` has the answers at chosen places. The other files hold the services to rules, on many texts.

mod cases;
mod everywhere;
mod typing;

use super::{Document, Edit, Lines};

/// The name and the text of each example.
fn examples() -> Vec<(String, String)> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let mut found = Vec::new();
    for entry in [folder.join("grading"), folder].iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()) {
        let name = entry.as_ref().unwrap().file_name().into_string().unwrap();
        if name.ends_with(".hir") || name.ends_with(".stmt") {
            found.push((name, std::fs::read_to_string(entry.unwrap().path()).unwrap()));
        }
    }
    found.sort();
    assert!(found.len() > 50);
    found
}

fn hir_examples() -> impl Iterator<Item = (String, String)> {
    examples().into_iter().filter(|(name, _)| name.ends_with(".hir"))
}

/// One in how many places is tried: all of them in a thorough run.
fn step(quick: usize) -> usize {
    if crate::tests::is_thorough() { 1 } else { quick }
}

/// The text after the edits, made as an editor makes them.
fn edited(text: &str, edits: &[Edit]) -> String {
    let (lines, mut result) = (Lines::of(text), text.to_string());
    assert!(edits.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start), "{edits:?}");
    for Edit { range, text: new } in edits.iter().rev() {
        result.replace_range(lines.offset(text, range.start)..lines.offset(text, range.end), new);
    }
    result
}

/// `3 E0101` for each error.
fn errors(document: &Document) -> Vec<String> {
    let line =
        |problem: super::Problem| format!("{} {}", problem.range.start.line + 1, problem.code.unwrap_or_default());
    super::diagnostics(document).into_iter().map(line).collect()
}
