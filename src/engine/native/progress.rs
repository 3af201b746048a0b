//! Tells the user what a long wait is for.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const MESSAGE: &str = "compiling to machine code";
/// A shorter wait passes in silence.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Does the `work` of compiling so many `files`, which counts those that it has finished.
pub fn shown<T>(files: usize, work: impl FnOnce(&AtomicUsize) -> T) -> T {
    let finished = &AtomicUsize::new(0);
    thread::scope(|scope| {
        // Nothing is sent: the watcher wakes when this end is dropped.
        let (_working, ended) = mpsc::channel();
        _ = thread::Builder::new().spawn_scoped(scope, move || watch(files, finished, &ended));
        work(finished)
    })
}

fn watch(files: usize, finished: &AtomicUsize, ended: &Receiver<()>) {
    let outlasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !outlasts(PATIENCE) {
        return;
    }
    let count = if files > 1 { ", {pos} of {len} files done" } else { "" };
    let style = ProgressStyle::with_template(&format!("{{spinner}} {MESSAGE}: {{elapsed}}{count}"));
    let bar = ProgressBar::new(files as u64).with_style(style.expect("the template is valid")).with_elapsed(PATIENCE);
    if bar.is_hidden() {
        _ = writeln!(std::io::stderr(), "note: {MESSAGE}");
        return;
    }
    while outlasts(TICK) {
        bar.set_position(finished.load(Ordering::Relaxed) as u64);
        bar.tick();
    }
    bar.finish_and_clear();
}
