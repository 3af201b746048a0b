//! The requests that only ask about one file.

use lsp_server::{ErrorCode, ResponseError};
use lsp_types::request::*;
use lsp_types::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Server, convert};
use crate::ide;

pub type Answer<T> = Result<T, ResponseError>;

pub fn failure(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}

pub fn parse<T: DeserializeOwned>(params: Value) -> Answer<T> {
    serde_json::from_value(params)
        .map_err(|error| failure(ErrorCode::InvalidParams, format!("bad parameters: {error}")))
}

pub fn to_json(result: impl Serialize) -> Answer<Value> {
    serde_json::to_value(result).map_err(|error| failure(ErrorCode::InternalError, error.to_string()))
}

fn refused(reason: String) -> ResponseError {
    failure(ErrorCode::RequestFailed, reason)
}

impl Server<'_> {
    pub(super) fn ask(&mut self, method: &str, params: Value) -> Answer<Value> {
        match method {
            HoverRequest::METHOD => to_json(self.hover(parse(params)?)?),
            Completion::METHOD => to_json(self.complete(parse(params)?)?),
            SignatureHelpRequest::METHOD => to_json(self.signature(parse(params)?)?),
            GotoDefinition::METHOD => to_json(self.definition(parse(params)?)?),
            References::METHOD => to_json(self.references(parse(params)?)?),
            DocumentHighlightRequest::METHOD => to_json(self.highlights(parse(params)?)?),
            DocumentSymbolRequest::METHOD => to_json(self.symbols(parse(params)?)?),
            PrepareRenameRequest::METHOD => to_json(self.prepare_rename(parse(params)?)?),
            Rename::METHOD => to_json(self.rename(parse(params)?)?),
            Formatting::METHOD => to_json(self.format(parse(params)?)?),
            CodeActionRequest::METHOD => to_json(self.actions(parse(params)?)?),
            ExecuteCommand::METHOD => to_json(self.execute(parse(params)?)?),
            _ => Err(failure(ErrorCode::MethodNotFound, format!("irlang does not answer `{method}`"))),
        }
    }

    fn place(&self, at: &TextDocumentPositionParams) -> Answer<(&ide::Document, ide::Position)> {
        Ok((self.file(&at.text_document.uri)?.document(), convert::from_position(at.position)))
    }

    fn hover(&self, at: TextDocumentPositionParams) -> Answer<Option<Hover>> {
        let (document, position) = self.place(&at)?;
        Ok(ide::hover(document, position).map(|found| convert::hover(found, self.abilities)))
    }

    fn complete(&self, at: TextDocumentPositionParams) -> Answer<CompletionList> {
        let (document, position) = self.place(&at)?;
        let found = ide::completions(document, position);
        let items =
            found.items.into_iter().enumerate().map(|(rank, item)| convert::completion(rank, item, found.range));
        Ok(CompletionList { is_incomplete: found.is_incomplete, items: items.collect() })
    }

    fn signature(&self, at: TextDocumentPositionParams) -> Answer<Option<SignatureHelp>> {
        let (document, position) = self.place(&at)?;
        Ok(ide::signature(document, position).map(|found| convert::signature(found, self.abilities)))
    }

    fn definition(&self, at: TextDocumentPositionParams) -> Answer<Option<Location>> {
        let (document, position) = self.place(&at)?;
        Ok(ide::definition(document, position).map(|range| Location::new(at.text_document.uri, convert::range(range))))
    }

    fn references(&self, params: ReferenceParams) -> Answer<Vec<Location>> {
        let (document, position) = self.place(&params.text_document_position)?;
        let mut found = ide::references(document, position);
        found.retain(|it| params.context.include_declaration || !it.is_definition);
        let uri = params.text_document_position.text_document.uri;
        Ok(found.iter().map(|it| Location::new(uri.clone(), convert::range(it.range))).collect())
    }

    fn highlights(&self, at: TextDocumentPositionParams) -> Answer<Vec<DocumentHighlight>> {
        let (document, position) = self.place(&at)?;
        let highlight = |it: ide::Reference| DocumentHighlight {
            range: convert::range(it.range),
            kind: Some(if it.is_write { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
        };
        Ok(ide::references(document, position).into_iter().map(highlight).collect())
    }

    fn symbols(&self, params: DocumentSymbolParams) -> Answer<DocumentSymbolResponse> {
        let uri = &params.text_document.uri;
        let entries = ide::outline(self.file(uri)?.document());
        Ok(match self.abilities.nested_symbols {
            true => DocumentSymbolResponse::Nested(entries.into_iter().map(convert::nested_symbol).collect()),
            false => DocumentSymbolResponse::Flat(convert::flat_symbols(uri, entries, None)),
        })
    }

    fn prepare_rename(&self, at: TextDocumentPositionParams) -> Answer<Range> {
        let (document, position) = self.place(&at)?;
        ide::renamed_range(document, position).map(convert::range).map_err(refused)
    }

    fn rename(&self, params: RenameParams) -> Answer<WorkspaceEdit> {
        let (document, position) = self.place(&params.text_document_position)?;
        let edits = ide::rename(document, position, params.new_name.trim()).map_err(refused)?;
        Ok(convert::workspace_edit(&params.text_document_position.text_document.uri, edits))
    }

    /// The layout has no options. A file with errors is left alone without a word, since editors format as they save.
    fn format(&self, params: DocumentFormattingParams) -> Answer<Option<Vec<TextEdit>>> {
        Ok(ide::format(self.file(&params.text_document.uri)?.document()).map(convert::edits))
    }
}
