//! The optimiser's remarks, as inlay hints. They take a run of `--opt`, so a thread of their own works them out, and
//! diagnostics do not wait for them.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use lsp_server::{ErrorCode, RequestId, Response};
use lsp_types::Range;

use super::files::Snapshot;
use super::requests::{failure, to_json};
use super::{Event, convert, guarded, spawn};
use crate::ide::{self, Hint};

pub struct Job {
    pub id: RequestId,
    pub snapshot: Snapshot,
    pub range: Range,
}

/// Each job's answer comes back as an event.
pub fn start(events: Sender<Event>) -> std::io::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    spawn(move || {
        // An editor asks again as it scrolls.
        let mut latest: (Arc<String>, Vec<Hint>) = Default::default();
        let mut waiting = std::collections::VecDeque::new();
        while let Some(job) = waiting.pop_front().or_else(|| jobs.recv().ok()) {
            waiting.extend(jobs.try_iter());
            let Job { id, snapshot, range } = job;
            let is_newer =
                |later: &Job| later.snapshot.uri == snapshot.uri && !Arc::ptr_eq(&later.snapshot.text, &snapshot.text);
            let response_result = guarded(|| {
                if waiting.iter().any(is_newer) {
                    return Err(failure(ErrorCode::ContentModified, "the file has changed"));
                }
                if !Arc::ptr_eq(&latest.0, &snapshot.text) {
                    latest = (snapshot.text.clone(), ide::remarks(&snapshot.read()));
                }
                let shown =
                    latest.1.iter().filter(|hint| (range.start.line..=range.end.line).contains(&hint.position.line));
                to_json(Vec::from_iter(shown.map(convert::hint)))
            });
            if events.send(Event::Answered(Response { id, response_result })).is_err() {
                return;
            }
        }
    })?;
    Ok(sender)
}
