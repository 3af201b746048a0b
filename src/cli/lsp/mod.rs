//! `irlang lsp`: the services of [`crate::ide`], over standard input and output. It knows only the texts that the editor
//! sends, and opens no file.
//!
//! A thread reads the messages as they come, so the server can see what is waiting. It checks a text only when nothing
//! is, or when a request needs that, and so a burst of edits is checked once.

mod abilities;
mod actions;
mod convert;
mod files;
mod framing;
mod hints;
mod requests;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde_json::Value;

use self::abilities::Abilities;
use self::files::File;
use self::framing::Incoming;
use self::requests::{Answer, failure, parse, to_json};
use super::Status;
use super::args::DumpArgs;
use super::terminal::Output;
use crate::diagnostic::{Code, Diagnostic};
use crate::ide::{self, DumpHints};

enum Event {
    Read(Incoming),
    Answered(Response),
    InputEnded,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<'a> {
    output: &'a mut Output,
    phase: Phase,
    abilities: Abilities,
    dump_hints: DumpHints,
    shows_remarks: bool,
    /// By their URIs.
    files: BTreeMap<String, File>,
    waiting: VecDeque<Event>,
    /// What the waiting events hold: the requests that they cancel, and how many edits each file has.
    cancelled: BTreeSet<RequestId>,
    edits_to_come: BTreeMap<String, usize>,
    hint_jobs: Sender<hints::Job>,
    requests_sent: i32,
}

pub fn serve(dumps: &DumpArgs, output: &mut Output) -> Status {
    let cannot_start = |error| Diagnostic::error(Code::Command, format!("cannot start the language server: {error}"));
    let (sender, events) = mpsc::channel();
    let hint_jobs = hints::start(sender.clone()).map_err(cannot_start)?;
    spawn(move || {
        let mut input = io::stdin().lock();
        while framing::read(&mut input).is_some_and(|incoming| sender.send(Event::Read(incoming)).is_ok()) {}
        let _ = sender.send(Event::InputEnded);
    })
    .map_err(cannot_start)?;
    let mut server = Server {
        output,
        phase: Phase::Starting,
        abilities: Abilities::default(),
        dump_hints: DumpHints { loop_bounds: dumps.loop_bounds(), types: dumps.types.clone() },
        shows_remarks: false,
        files: BTreeMap::new(),
        waiting: VecDeque::new(),
        cancelled: BTreeSet::new(),
        edits_to_come: BTreeMap::new(),
        hint_jobs,
        requests_sent: 0,
    };
    server.run(&events);
    // The protocol asks for this status from a server that ends without having been shut down.
    if server.phase == Phase::ShutDown { Ok(()) } else { Err(vec![]) }
}

/// With as much stack as the main thread has.
fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().stack_size(8 << 20).spawn(work).map(drop)
}

/// A bug in one service must not end the others.
fn guarded<T>(work: impl FnOnce() -> Answer<T>) -> Answer<T> {
    let bug = |_| Err(failure(ErrorCode::InternalError, "this is a bug in irlang; its standard error says where"));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}

fn uri_in(params: &Value) -> Option<&str> {
    params.pointer("/textDocument/uri")?.as_str()
}

fn edited_uri(event: &Event) -> Option<&str> {
    let Event::Read(Incoming::Message(Message::Notification(Notification { method, params }))) = event else {
        return None;
    };
    uri_in(params).filter(|_| method == notice::DidChangeTextDocument::METHOD)
}

impl Server<'_> {
    fn run(&mut self, events: &Receiver<Event>) {
        while !self.output.is_closed {
            events.try_iter().for_each(|event| self.enqueue(event));
            let Some(event) = self.waiting.pop_front() else {
                self.cancelled.clear();
                match self.files.iter().find(|(_, file)| !file.is_published) {
                    Some((uri, _)) => self.publish(&uri.clone()),
                    None => self.enqueue(events.recv().unwrap_or(Event::InputEnded)),
                }
                continue;
            };
            if let Some(count) = edited_uri(&event).and_then(|uri| self.edits_to_come.get_mut(uri)) {
                *count -= 1;
            }
            match event {
                Event::Read(Incoming::Message(Message::Request(request))) => self.answer(request),
                Event::Read(Incoming::Message(Message::Notification(Notification { method, params }))) => {
                    if method == notice::Exit::METHOD {
                        return;
                    }
                    if let Err(error) = guarded(|| self.take_notice(&method, params)) {
                        self.log(format!("`{method}` was ignored: {}", error.message));
                    }
                }
                Event::Read(Incoming::Malformed(malformed)) => _ = malformed.answer(self.output),
                Event::Read(Incoming::Reply | Incoming::Message(Message::Response(_))) => {}
                Event::Answered(response) => self.send(response.into()),
                Event::InputEnded => return,
            }
        }
    }

    fn enqueue(&mut self, event: Event) {
        if let Some(uri) = edited_uri(&event) {
            *self.edits_to_come.entry(uri.into()).or_default() += 1;
        } else if let Event::Read(Incoming::Message(Message::Notification(Notification { method, params }))) = &event
            && method == notice::Cancel::METHOD
        {
            self.cancelled.extend(parse::<RequestId>(params.get("id").cloned().unwrap_or_default()));
        }
        self.waiting.push_back(event);
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        // A request for hints may be handed on, and then has no answer yet.
        if let Some(response_result) = guarded(|| self.work_on(&id, &method, params)).transpose() {
            self.send(Response { id, response_result }.into());
        }
    }

    fn work_on(&mut self, id: &RequestId, method: &str, params: Value) -> Answer<Option<Value>> {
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
                self.files.clear();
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
        Ok((!is_handed_on).then(|| Value::Array(vec![])))
    }

    fn take_notice(&mut self, method: &str, params: Value) -> Answer<()> {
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

    fn file(&self, uri: &Uri) -> Answer<&File> {
        self.files.get(uri.as_str()).ok_or_else(|| not_open(uri))
    }

    /// Sends a file's diagnostics, unless the editor has them.
    fn publish(&mut self, uri: &str) {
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

    /// If the editor has gone, the output is closed, and that ends the server.
    fn send(&mut self, message: Message) {
        let _ = message.write(self.output);
    }

    fn notify<N: notice::Notification>(&mut self, params: N::Params) {
        self.send(Notification::new(N::METHOD.into(), params).into());
    }

    fn request<R: request::Request>(&mut self, params: R::Params) {
        self.requests_sent += 1;
        self.send(Request::new(self.requests_sent.into(), R::METHOD.into(), params).into());
    }

    fn log(&mut self, message: String) {
        self.notify::<notice::LogMessage>(LogMessageParams { typ: MessageType::ERROR, message });
    }
}

fn not_open(uri: &Uri) -> lsp_server::ResponseError {
    failure(ErrorCode::InvalidParams, format!("{} is not open", uri.as_str()))
}
