//! What the playground's page asks of the library. `web/src/engine/protocol.ts` has the form of each request and answer.
//!
//! The page calls [`answer`] in a worker, and stops a request by ending that worker. So only the console has any state,
//! and the page can make that again from the inputs that it has kept.

mod console;
mod flags;
mod host;
mod job;
mod trial;

use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

use self::host::PageHost;
use self::job::Job;
use self::trial::Trial;
use crate::ide::{self, Document, Position};
use crate::passes::PASSES;
use crate::session::{self, COMMANDS};
use crate::{lesson, service, views};

/// WebAssembly's own stack is small, and deep programs need more.
const STACK_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
#[serde(tag = "request", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    Catalogue,

    Problems { name: String, text: String },
    Hover { name: String, text: String, position: Position },
    Completions { name: String, text: String, position: Position },

    Report { job: Job, has_runs: bool },
    View { job: Job, step: usize, name: String },
    ResultText { job: Job },
    ReportPage { job: Job },

    Split { text: String },
    Input { text: String },
    Restart,

    Trial(Trial),
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| host::note_panic(&panic.to_string())));
}

/// Both texts are JSON. An answer with the field `error` is a refusal.
#[wasm_bindgen]
pub fn answer(request: &str) -> String {
    let answer = match serde_json::from_str(request) {
        Ok(request) => stacker::grow(STACK_BYTES, || carry_out(request)),
        Err(error) => Err(format!("the request is not understood: {error}")),
    };
    answer.unwrap_or_else(|error| json!({ "error": error })).to_string()
}

/// The engine of the Python library, which a student's pass may call while it runs.
#[wasm_bindgen(js_name = answerPython)]
pub fn answer_python(request: &str) -> String {
    service::answer(&PageHost, request)
}

/// An error is a text with colour codes.
fn carry_out(request: Request) -> Result<Value, String> {
    Ok(match request {
        Request::Catalogue => catalogue(),

        Request::Problems { name, text } => json!(ide::diagnostics(&Document::new(&name, &text))),
        Request::Hover { name, text, position } => json!(ide::hover(&Document::new(&name, &text), position)),
        Request::Completions { name, text, position } => {
            json!(ide::completions(&Document::new(&name, &text), position))
        }

        Request::Report { job, has_runs } => job.run(usize::MAX)?.outcome(has_runs)?,
        Request::View { job, step, name } => job.run(step)?.view(step, &name),
        Request::ResultText { job } => job.run(usize::MAX)?.result_text()?.into(),
        Request::ReportPage { job } => job.run(usize::MAX)?.page()?.into(),

        Request::Split { text } => {
            json!({ "isIncomplete": session::is_incomplete(&text), "inputs": Vec::from_iter(session::inputs(&text)) })
        }
        Request::Input { text } => console::input(&text),
        Request::Restart => console::restart(),

        Request::Trial(trial) => trial.run()?,
    })
}

fn catalogue() -> Value {
    let passes = PASSES.iter().map(|pass| json!({ "name": pass.name, "usage": pass.usage, "summary": pass.summary() }));
    json!({
        "passes": Vec::from_iter(passes),
        "views": views::list(),
        "lessons": lesson::list(),
        "commands": Vec::from_iter(COMMANDS.iter().map(|command| command.name())),
    })
}
