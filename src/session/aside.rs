//! Work that Ctrl-C can stop at any point.
//!
//! A pass looks at no flag, and one pass on a huge function can take long. So the work is done by a second session,
//! which the host runs aside and can walk away from. That one owns copies of all that it uses, so this one is unharmed.

use std::sync::atomic::Ordering;
use std::sync::mpsc;

use super::Session;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::engine::Limits;
use crate::host::Job;

impl Session {
    /// `work` may use the settings and add to the sources, but has no history. `input` is what the user typed.
    pub(super) fn aside<T: Send + 'static>(
        &mut self,
        input: &str,
        work: impl FnOnce(&mut Session) -> Result<T, Vec<Diagnostic>> + Send + 'static,
    ) -> Result<T, Vec<Diagnostic>> {
        let (limits, sources, inputs, cache) =
            (self.limits.clone(), self.sources.clone(), self.inputs.clone(), self.cache);
        let (sender, receiver) = mpsc::channel();
        let job: Job = Box::new(move |host, interrupt| {
            let blank = Session::new(host, Limits { interrupt, ..limits }, Default::default());
            let mut second = Session { sources, inputs, cache, ..blank };
            let result = work(&mut second);
            // Nobody listens any more if the work was given up.
            _ = sender.send((result, second.sources));
        });
        // Only a person presses Ctrl-C.
        let undone = if self.is_interactive { self.host.run_aside(job, &self.limits.interrupt) } else { Some(job) };
        if let Some(job) = undone {
            job(self.host.clone(), self.limits.interrupt.clone());
        }
        match receiver.try_recv() {
            Ok((result, sources)) if result.is_ok() || !self.limits.interrupt.load(Ordering::Relaxed) => {
                self.sources = sources;
                result
            }
            _ => {
                let message = format!("`{}` was interrupted, and has changed nothing", words::excerpt(input));
                Err(Diagnostic::error(Code::Interrupted, message).into())
            }
        }
    }
}
