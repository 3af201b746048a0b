//! From the data of `ide` to the protocol's.

use lsp_types::*;

use super::abilities::Abilities;
use crate::ide::{self, CompletionKind, Kind};

pub fn from_position(Position { line, character }: Position) -> ide::Position {
    ide::Position { line, character }
}

pub fn position(ide::Position { line, character }: ide::Position) -> Position {
    Position { line, character }
}

pub fn range(range: ide::Range) -> Range {
    Range::new(position(range.start), position(range.end))
}

pub fn edits(edits: Vec<ide::Edit>) -> Vec<TextEdit> {
    edits.into_iter().map(|edit| TextEdit::new(range(edit.range), edit.text)).collect()
}

pub fn workspace_edit(uri: &Uri, changes: Vec<ide::Edit>) -> WorkspaceEdit {
    WorkspaceEdit::new([(uri.clone(), edits(changes))].into())
}

pub fn diagnostic(uri: &Uri, problem: &ide::Problem, abilities: Abilities) -> Diagnostic {
    let mut lines = vec![problem.message.clone()];
    let mut places = vec![(problem.range, &problem.label)];
    places.extend(problem.related.iter().map(|related| (related.range, &related.message)));
    places.retain(|(_, label)| !label.is_empty());
    if !abilities.related_places {
        lines.extend(places.iter().map(|(at, label)| format!("line {}: {label}", at.start.line + 1)));
    }
    lines.extend(problem.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(problem.help.iter().map(|help| format!("help: {help}")));
    let related = |(at, label): (ide::Range, &String)| DiagnosticRelatedInformation {
        location: Location::new(uri.clone(), range(at)),
        message: label.clone(),
    };
    Diagnostic {
        range: range(problem.range),
        severity: Some(match problem.severity {
            ide::Severity::Error => DiagnosticSeverity::ERROR,
            ide::Severity::Warning => DiagnosticSeverity::WARNING,
        }),
        code: problem.code.clone().map(NumberOrString::String),
        source: Some("irlang".into()),
        message: lines.join("\n"),
        related_information: abilities.related_places.then(|| places.into_iter().map(related).collect()),
        ..Default::default()
    }
}

pub fn hover(found: ide::Hover, abilities: Abilities) -> Hover {
    let ide::Hover { code, text, .. } = &found;
    let content = if abilities.markdown_hover {
        // The code may have backticks in a string or a comment, and none of those may end the fence.
        let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        MarkupContent { kind: MarkupKind::Markdown, value: format!("{fence}hir\n{code}\n{fence}\n\n{text}") }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: format!("{code}\n\n{text}") }
    };
    Hover { contents: HoverContents::Markup(content), range: Some(range(found.range)) }
}

fn prose(text: String) -> Option<Documentation> {
    (!text.is_empty()).then_some(Documentation::String(text))
}

pub fn completion(rank: usize, item: ide::Completion, typed: ide::Range) -> CompletionItem {
    CompletionItem {
        kind: Some(match item.kind {
            CompletionKind::Variable => CompletionItemKind::VARIABLE,
            CompletionKind::Function | CompletionKind::BuiltIn => CompletionItemKind::FUNCTION,
            CompletionKind::Label => CompletionItemKind::REFERENCE,
            CompletionKind::Keyword => CompletionItemKind::KEYWORD,
            CompletionKind::Type => CompletionItemKind::CLASS,
        }),
        detail: (!item.detail.is_empty()).then_some(item.detail),
        documentation: prose(item.meaning),
        sort_text: Some(format!("{rank:04}")),
        text_edit: Some(TextEdit::new(range(typed), item.label.clone()).into()),
        label: item.label,
        ..Default::default()
    }
}

pub fn signature(found: ide::Signature, abilities: Abilities) -> SignatureHelp {
    let units = |offset: usize| found.label[..offset].encode_utf16().count() as u32;
    let parameter = |bytes: &std::ops::Range<usize>| ParameterInformation {
        label: match abilities.parameter_offsets {
            true => ParameterLabel::LabelOffsets([units(bytes.start), units(bytes.end)]),
            false => ParameterLabel::Simple(found.label[bytes.clone()].into()),
        },
        documentation: None,
    };
    let parameters = Some(found.parameters.iter().map(parameter).collect());
    let information = SignatureInformation {
        label: found.label,
        documentation: prose(found.meaning),
        parameters,
        active_parameter: None,
    };
    SignatureHelp {
        signatures: vec![information],
        active_signature: Some(0),
        active_parameter: Some(found.active as u32),
    }
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Function => SymbolKind::FUNCTION,
        Kind::Parameter | Kind::Size | Kind::Let => SymbolKind::CONSTANT,
        Kind::Var | Kind::Loop => SymbolKind::VARIABLE,
        Kind::Allocation => SymbolKind::ARRAY,
        Kind::Label => SymbolKind::NAMESPACE,
    }
}

#[expect(deprecated, reason = "the struct has no default to leave its old field to")]
pub fn nested_symbol(entry: ide::Outline) -> DocumentSymbol {
    DocumentSymbol {
        name: entry.name,
        detail: Some(entry.detail),
        kind: symbol_kind(entry.kind),
        tags: None,
        deprecated: None,
        range: range(entry.range),
        selection_range: range(entry.name_range),
        children: Some(entry.children.into_iter().map(nested_symbol).collect()),
    }
}

#[expect(deprecated, reason = "the struct has no default to leave its old field to")]
pub fn flat_symbols(uri: &Uri, entries: Vec<ide::Outline>, container: Option<&str>) -> Vec<SymbolInformation> {
    let mut all = Vec::new();
    for entry in entries {
        all.push(SymbolInformation {
            name: entry.name.clone(),
            kind: symbol_kind(entry.kind),
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), range(entry.range)),
            container_name: container.map(String::from),
        });
        all.extend(flat_symbols(uri, entry.children, Some(&entry.name)));
    }
    all
}

pub fn hint(hint: &ide::Hint) -> InlayHint {
    InlayHint {
        position: position(hint.position),
        label: hint.label.clone().into(),
        kind: None,
        text_edits: None,
        tooltip: Some(hint.details.clone().into()),
        padding_left: Some(true),
        padding_right: None,
        data: None,
    }
}
