//! Running a job on a thread that can be left behind.

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{panic, thread};

use super::System;
use crate::host::Job;

/// As much as the main thread usually has.
const STACK_BYTES: usize = 8 << 20;
const POLLING_PERIOD: Duration = Duration::from_millis(20);
/// How long an interrupted job has to end by itself, as it does when it is in a run or waits for a process.
const GRACE: Duration = Duration::from_millis(250);

pub fn run(job: Job, interrupt: &AtomicBool) -> Option<Job> {
    // The job has a flag of its own, which stays set when the next input clears the session's.
    let stop = Arc::new(AtomicBool::new(false));
    let (jobs, inbox) = mpsc::channel::<(Job, Arc<AtomicBool>)>();
    let (alive, ended) = mpsc::channel::<()>();
    let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _alive = alive;
        if let Ok((job, stop)) = inbox.recv() {
            job(Rc::new(System), stop);
        }
    });
    // The job is handed over only now, so that it is not lost if the system refuses a thread.
    let Ok(worker) = spawned else { return Some(job) };
    _ = jobs.send((job, stop.clone()));
    let goes_on_for = |time| ended.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
    while goes_on_for(POLLING_PERIOD) {
        if interrupt.load(Ordering::Relaxed) {
            stop.store(true, Ordering::Relaxed);
            if goes_on_for(GRACE) {
                return None;
            }
        }
    }
    worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
    None
}
