//! Code actions: quick fixes, passes and loop transformations, and the switch for remarks.

use lsp_server::ErrorCode;
use lsp_types::notification::ShowMessage;
use lsp_types::request::{ApplyWorkspaceEdit, InlayHintRefreshRequest};
use lsp_types::*;
use serde::{Deserialize, Serialize};

use super::files::File;
use super::requests::{Answer, failure, parse, to_json};
use super::{Server, convert};
use crate::ide;

pub const APPLY: &str = "irlang.apply";
pub const TOGGLE_REMARKS: &str = "irlang.toggleRemarks";

/// The argument of [`APPLY`].
#[derive(Serialize, Deserialize)]
struct Application {
    uri: Uri,
    version: i32,
    position: Position,
    passes: String,
}

fn rewrite(title: &str) -> CodeAction {
    CodeAction { title: title.into(), kind: Some(CodeActionKind::REFACTOR_REWRITE), ..Default::default() }
}

impl Server<'_> {
    pub(super) fn actions(&self, params: CodeActionParams) -> Answer<Vec<CodeActionOrCommand>> {
        let (file, context) = (self.file(&params.text_document.uri)?, &params.context);
        let is_wanted = |kind: CodeActionKind| {
            let covers =
                |only: &CodeActionKind| format!("{}.", kind.as_str()).starts_with(&format!("{}.", only.as_str()));
            context.only.as_ref().is_none_or(|only| only.iter().any(|only| only.as_str().is_empty() || covers(only)))
        };
        let mut actions = Vec::new();
        if is_wanted(CodeActionKind::QUICKFIX) {
            actions.extend(self.quick_fixes(file, params.range));
        }
        // An editor also asks each time that the cursor stops, just to know whether to show its light bulb.
        if is_wanted(CodeActionKind::REFACTOR_REWRITE) && context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC)
        {
            actions.extend(self.passes(file, params.range.start)?);
            let title = format!("{} the optimiser's remarks", if self.shows_remarks { "Hide" } else { "Show" });
            let command = Some(Command::new(title.clone(), TOGGLE_REMARKS.into(), None));
            actions.push(CodeAction { command, ..rewrite(&title) });
        }
        actions.sort_by_key(|action| action.disabled.is_some());
        // A command needs an action around it only for its kind, and some clients misread one that has it.
        let needs_kind = context.only.is_some() && self.abilities.actions_with_edits;
        let offered = |action: CodeAction| match action.command {
            Some(command) if !needs_kind => Some(command.into()),
            _ => self.abilities.actions_with_edits.then(|| action.into()),
        };
        Ok(actions.into_iter().filter_map(offered).collect())
    }

    /// Those of the errors on the selected lines.
    fn quick_fixes(&self, file: &File, selected: Range) -> Vec<CodeAction> {
        let (uri, mut actions) = (&file.snapshot.uri, Vec::new());
        for mut problem in ide::diagnostics(file.document()) {
            let is_selected =
                problem.range.start.line <= selected.end.line && selected.start.line <= problem.range.end.line;
            let Some(fix) = problem.fix.take().filter(|_| is_selected) else { continue };
            actions.push(CodeAction {
                title: fix.title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![convert::diagnostic(uri, &problem, self.abilities)]),
                edit: Some(convert::workspace_edit(uri, vec![fix.edit])),
                is_preferred: Some(true),
                ..Default::default()
            });
        }
        actions
    }

    /// In a small file each is tried, so that the list shows which would do something. In a large one that waits until
    /// one is chosen.
    fn passes(&self, file: &File, position: Position) -> Answer<Vec<CodeAction>> {
        let (document, uri, at) = (file.document(), &file.snapshot.uri, convert::from_position(position));
        let disabled =
            |title: &str, reason| CodeAction { disabled: Some(CodeActionDisabled { reason }), ..rewrite(title) };
        let offers = match ide::offers(document, at) {
            Ok(offers) => offers,
            Err(refusal) if self.abilities.disabled_actions => {
                return Ok(vec![disabled("Apply a pass", refusal.reason)]);
            }
            Err(_) => vec![],
        };
        let mut actions = Vec::new();
        for ide::Offer { mut title, passes } in offers {
            match (!file.is_large()).then(|| ide::apply(document, at, &passes)) {
                Some(Ok(edits)) if self.abilities.actions_with_edits => {
                    actions.push(CodeAction { edit: Some(convert::workspace_edit(uri, edits)), ..rewrite(&title) });
                    continue;
                }
                Some(Err(refusal)) if self.abilities.disabled_actions => {
                    actions.push(disabled(&title, refusal.reason));
                    continue;
                }
                Some(Err(refusal)) if refusal.is_idle => continue,
                // Choosing it shows the whole reason.
                Some(Err(refusal)) => title = refusal.reason.lines().next().unwrap_or_default().into(),
                Some(Ok(_)) | None => {}
            }
            let argument = to_json(Application { uri: uri.clone(), version: file.version, position, passes })?;
            let command = Some(Command::new(title.clone(), APPLY.into(), Some(vec![argument])));
            actions.push(CodeAction { command, ..rewrite(&title) });
        }
        Ok(actions)
    }

    pub(super) fn execute(&mut self, mut params: ExecuteCommandParams) -> Answer<()> {
        match params.command.as_str() {
            APPLY => self.apply(parse(params.arguments.pop().unwrap_or_default())?),
            TOGGLE_REMARKS => {
                self.shows_remarks = !self.shows_remarks;
                if self.abilities.refreshes_hints {
                    self.request::<InlayHintRefreshRequest>(());
                }
                Ok(())
            }
            other => Err(failure(ErrorCode::InvalidParams, format!("there is no command `{other}`"))),
        }
    }

    /// The editor makes the edit, in its own copy of the text.
    fn apply(&mut self, Application { uri, version, position, passes }: Application) -> Answer<()> {
        let file = self.file(&uri)?;
        if file.version != version {
            return Err(failure(ErrorCode::RequestFailed, "the file has changed since this action was offered"));
        }
        match ide::apply(file.document(), convert::from_position(position), &passes) {
            Ok(edits) => {
                let edit = convert::workspace_edit(&uri, edits);
                self.request::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams { label: Some(passes), edit });
            }
            Err(refusal) => {
                let typ = if refusal.is_idle { MessageType::INFO } else { MessageType::WARNING };
                self.notify::<ShowMessage>(ShowMessageParams { typ, message: refusal.reason });
            }
        }
        Ok(())
    }
}
