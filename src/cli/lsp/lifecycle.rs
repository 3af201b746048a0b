//! Starting and shutting down, keeping up with the editor's files, and which requests are still worth answering.

use lsp_server::{ErrorCode, RequestId, ResponseError};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde_json::Value;

use super::abilities::Abilities;
use super::files::File;
use super::requests::{Answer, failure, parse, to_json};
use super::{Phase, Server, convert, guarded, hints, uri_in};
use crate::ide;

impl Server<'_> {
    pub(super) fn work_on(&mut self, id: &RequestId, method: &str, params: Value) -> Answer<Option<Value>> {
        match (self.phase, method) {
            (Phase::Starting, request::Initialize::METHOD) => {
                (self.phase, self.abilities) = (Phase::Serving, Abilities::of(&params));
                self.shows_remarks = params.pointer("/initializationOptions/remarks") == Some(&Value::Bool(true));
                return to_json(self.abilities.answer()).map(Some);
            }
            (Phase::Starting, _) => {
                return Err(failure(ErrorCode::ServerNotInitialized, "`initialize` must come first"));
            }
            (Phase::ShutDown, _) => return Err(failure(ErrorCode::InvalidRequest, "the server has been shut down")),
            (_, request::Initialize::METHOD) => {
                return Err(failure(ErrorCode::InvalidRequest, "the server has started already"));
            }
            (_, request::Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                self.publish_all();
                return Ok(Some(Value::Null));
            }
            _ if self.cancelled.remove(id) => {
                return Err(failure(ErrorCode::RequestCanceled, "the request was cancelled"));
            }
            _ => {}
        }
        if let Some((uri, file)) = uri_in(&params).and_then(|uri| Some((uri, self.files.get(uri)?))) {
            if self.edits_to_come.get(uri).is_none_or(|&count| count == 0) {
                self.publish(uri);
            } else if file.is_large() && !file.is_published {
                // To read this version just for the request would hold up the edits that have come since.
                return Err(failure(ErrorCode::ContentModified, "the file has changed"));
            }
        }
        if method != request::InlayHintRequest::METHOD {
            return self.ask(method, params).map(Some);
        }
        let InlayHintParams { text_document, range, .. } = parse(params)?;
        let job = hints::Job { id: id.clone(), snapshot: self.file(&text_document.uri)?.snapshot.clone(), range };
        let is_handed_on = self.shows_remarks && self.hint_jobs.send(job).is_ok();
        self.hints_owed += usize::from(is_handed_on);
        Ok((!is_handed_on).then(|| Value::Array(vec![])))
    }

    pub(super) fn take_notice(&mut self, method: &str, params: Value) -> Answer<()> {
        match method {
            _ if self.phase != Phase::Serving => {}
            notice::DidOpenTextDocument::METHOD => {
                let DidOpenTextDocumentParams { text_document } = parse(params)?;
                self.files
                    .insert(text_document.uri.as_str().into(), File::open(text_document, self.dump_hints.clone()));
            }
            notice::DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, content_changes } = parse(params)?;
                let file =
                    self.files.get_mut(text_document.uri.as_str()).ok_or_else(|| not_open(&text_document.uri))?;
                file.change(text_document.version, content_changes);
            }
            notice::DidCloseTextDocument::METHOD => {
                let DidCloseTextDocumentParams { text_document: TextDocumentIdentifier { uri } } = parse(params)?;
                self.files.remove(uri.as_str()).ok_or_else(|| not_open(&uri))?;
                self.notify::<notice::PublishDiagnostics>(PublishDiagnosticsParams::new(uri, vec![], None));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn file(&self, uri: &Uri) -> Answer<&File> {
        self.files.get(uri.as_str()).ok_or_else(|| not_open(uri))
    }

    /// Sends a file's diagnostics, unless the editor has them.
    pub(super) fn publish(&mut self, uri: &str) {
        let Some(file) = self.files.get_mut(uri).filter(|file| !file.is_published) else { return };
        file.is_published = true;
        let (uri, version) = (file.snapshot.uri.clone(), Some(file.version));
        match guarded(|| Ok(ide::diagnostics(file.document()))) {
            Ok(problems) => {
                let diagnostics =
                    problems.iter().map(|problem| convert::diagnostic(&uri, problem, self.abilities)).collect();
                self.notify::<notice::PublishDiagnostics>(PublishDiagnosticsParams { uri, diagnostics, version });
            }
            Err(error) => self.log(error.message),
        }
    }
}

fn not_open(uri: &Uri) -> ResponseError {
    failure(ErrorCode::InvalidParams, format!("{} is not open", uri.as_str()))
}
