//! What the editor says that it can show, and what the server says that it can do.

use lsp_types::*;
use serde_json::Value;

use super::actions::{APPLY, TOGGLE_REMARKS};

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub markdown_hover: bool,
    pub related_places: bool,
    pub nested_symbols: bool,
    pub parameter_offsets: bool,
    pub actions_with_edits: bool,
    pub disabled_actions: bool,
    pub refreshes_hints: bool,
    prepares_rename: bool,
}

impl Abilities {
    /// Only these fields are read, so that an odd value elsewhere does not keep an editor out.
    pub fn of(initialize: &Value) -> Abilities {
        let field = |path: &str| initialize.pointer(&format!("/capabilities/{path}")).unwrap_or(&Value::Null);
        let formats = field("textDocument/hover/contentFormat").as_array();
        Abilities {
            markdown_hover: formats.is_some_and(|formats| formats.contains(&"markdown".into())),
            related_places: field("textDocument/publishDiagnostics/relatedInformation") == true,
            nested_symbols: field("textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") == true,
            parameter_offsets: field(
                "textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ) == true,
            actions_with_edits: field("textDocument/codeAction/codeActionLiteralSupport").is_object(),
            disabled_actions: field("textDocument/codeAction/disabledSupport") == true,
            refreshes_hints: field("workspace/inlayHint/refreshSupport") == true,
            prepares_rename: field("textDocument/rename/prepareSupport") == true,
        }
    }

    pub fn answer(self) -> InitializeResult {
        let strings = |items: &[&str]| items.iter().map(|&item| item.into()).collect::<Vec<String>>();
        let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
        let kinds = vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE];
        let actions = CodeActionOptions { code_action_kinds: Some(kinds), ..Default::default() };
        let capabilities = ServerCapabilities {
            position_encoding: Some(PositionEncodingKind::UTF16),
            text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
            hover_provider: Some(true.into()),
            completion_provider: Some(CompletionOptions::default()),
            signature_help_provider: Some(SignatureHelpOptions {
                trigger_characters: Some(strings(&["(", ","])),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            document_symbol_provider: Some(OneOf::Left(true)),
            document_formatting_provider: Some(OneOf::Left(true)),
            rename_provider: Some(if self.prepares_rename { OneOf::Right(rename) } else { OneOf::Left(true) }),
            code_action_provider: Some(if self.actions_with_edits { actions.into() } else { true.into() }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: strings(&[APPLY, TOGGLE_REMARKS]),
                ..Default::default()
            }),
            inlay_hint_provider: Some(OneOf::Left(true)),
            ..Default::default()
        };
        let version = Some(env!("CARGO_PKG_VERSION").into());
        InitializeResult { capabilities, server_info: Some(ServerInfo { name: "irlang".into(), version }) }
    }
}
