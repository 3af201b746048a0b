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
mod lifecycle;
mod requests;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::{LogMessageParams, MessageType, request};
use serde_json::Value;

use self::abilities::Abilities;
use self::files::File;
use self::framing::Incoming;
use self::requests::{Answer, failure, parse};
use super::Status;
use super::args::DumpArgs;
use super::terminal::Output;
use crate::diagnostic::{Code, Diagnostic};
use crate::halide::Hints;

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
    dump_hints: Hints,
    shows_remarks: bool,
    /// By their URIs.
    files: BTreeMap<String, File>,
    waiting: VecDeque<Event>,
    /// What the waiting events hold: the requests that they cancel, and how many edits each file has.
    cancelled: BTreeSet<RequestId>,
    edits_to_come: BTreeMap<String, usize>,
    hint_jobs: Sender<hints::Job>,
    hints_owed: usize,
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
        dump_hints: dumps.hints()?,
        shows_remarks: false,
        files: BTreeMap::new(),
        waiting: VecDeque::new(),
        cancelled: BTreeSet::new(),
        edits_to_come: BTreeMap::new(),
        hint_jobs,
        hints_owed: 0,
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
                        return self.finish(events);
                    }
                    if let Err(error) = guarded(|| self.take_notice(&method, params)) {
                        self.log(format!("`{method}` was ignored: {}", error.message));
                    }
                }
                Event::Read(Incoming::Malformed(malformed)) => _ = malformed.answer(self.output),
                Event::Read(Incoming::Reply | Incoming::Message(Message::Response(_))) => {}
                Event::Answered(response) => self.pass_on(response),
                Event::InputEnded => return self.finish(events),
            }
        }
    }

    fn pass_on(&mut self, hints: Response) {
        self.hints_owed -= 1;
        self.send(hints.into());
    }

    /// A script may send everything at once, and must still get all its answers.
    fn finish(&mut self, events: &Receiver<Event>) {
        self.publish_all();
        while self.hints_owed > 0
            && let Some(event) = self.waiting.pop_front().or_else(|| events.recv().ok())
        {
            if let Event::Answered(response) = event {
                self.pass_on(response);
            }
        }
    }

    fn publish_all(&mut self) {
        for uri in Vec::from_iter(self.files.keys().cloned()) {
            self.publish(&uri);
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
