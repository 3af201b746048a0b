//! Runs `cases.toml`, with each kind of line end.

use serde::Deserialize;

use super::{edited, errors};
use crate::ide::{self, Document, Lines};

const CURSOR: char = '‸';

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    /// It may have a cursor.
    text: String,
    is_dump: bool,
    /// The line and the code of each error.
    errors: Option<Vec<String>>,
    /// Words that the hover has, and words that it does not.
    hover: Vec<String>,
    hover_lacks: Vec<String>,
    /// Labels among the completions, labels that are not, and all of them.
    offers: Vec<String>,
    omits: Vec<String>,
    offers_only: Option<Vec<String>>,
    /// The parameter that signature help marks.
    parameter: Option<String>,
    /// The line of the definition.
    defined: Option<u32>,
    /// One action: a new name, a pass, the first quick fix, or formatting.
    rename: Option<String>,
    apply: Option<String>,
    fix: bool,
    format: bool,
    /// The text after the action, or words in its refusal.
    becomes: Option<String>,
    refused: Option<String>,
}

fn run(case: &Case, line_end: &str) -> Result<(), String> {
    let marked = case.text.replace('\n', line_end);
    let text = marked.replace(CURSOR, "");
    let at = Lines::of(&text).position(marked.find(CURSOR).unwrap_or(0));
    let document = Document::new(if case.is_dump { "case.stmt" } else { "case.hir" }, &text);
    let expect = |holds: bool, found: &dyn std::fmt::Debug| if holds { Ok(()) } else { Err(format!("{found:?}")) };

    expect(case.errors.as_ref().is_none_or(|wanted| *wanted == errors(&document)), &errors(&document))?;
    let hover = ide::hover(&document, at).map(|hover| format!("{}\n{}", hover.code, hover.text)).unwrap_or_default();
    expect(case.hover.iter().all(|words| hover.contains(words)), &hover)?;
    expect(!case.hover_lacks.iter().any(|words| hover.contains(words)), &hover)?;
    let labels: Vec<String> = ide::completions(&document, at).items.into_iter().map(|item| item.label).collect();
    expect(case.offers.iter().all(|label| labels.contains(label)), &labels)?;
    expect(!case.omits.iter().any(|label| labels.contains(label)), &labels)?;
    expect(case.offers_only.as_ref().is_none_or(|only| *only == labels), &labels)?;
    let parameter =
        ide::signature(&document, at).and_then(|it| Some(it.label[it.parameters.get(it.active)?.clone()].into()));
    expect(case.parameter.is_none() || case.parameter == parameter, &parameter)?;
    let defined = ide::definition(&document, at).map(|range| range.start.line + 1);
    expect(case.defined.is_none() || case.defined == defined, &defined)?;

    let edits = match case {
        Case { rename: Some(new), .. } => ide::rename(&document, at, new),
        Case { apply: Some(passes), .. } => ide::apply(&document, at, passes).map_err(|refusal| refusal.reason),
        Case { fix: true, .. } => Ok(Vec::from_iter(ide::diagnostics(&document).remove(0).fix.map(|fix| fix.edit))),
        Case { format: true, .. } => ide::format(&document).ok_or("no layout".into()),
        _ => return Ok(()),
    };
    match edits.map(|edits| edited(&text, &edits)) {
        // New lines end in LF unless the text's first line ends in CRLF.
        Ok(result) if line_end == "\r" => expect(Some(result.replace('\r', "\n")) == case.becomes, &result),
        Ok(result) => {
            expect(Some(&result) == case.becomes.as_ref().map(|it| it.replace('\n', line_end)).as_ref(), &result)
        }
        Err(reason) => expect(case.refused.as_ref().is_some_and(|words| reason.contains(words)), &reason),
    }
}

#[test]
fn each_case_gets_its_answers() {
    #[derive(Deserialize)]
    struct File {
        case: Vec<Case>,
    }
    let file: File = toml::from_str(include_str!("cases.toml")).unwrap();
    let mut failures = Vec::new();
    for case in &file.case {
        let failure = ["\n", "\r\n", "\r"].into_iter().find_map(|end| Some((end, run(case, end).err()?)));
        failures.extend(failure.map(|(end, found)| format!("{} ({end:?}): {found}", case.name)));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
