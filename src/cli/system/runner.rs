//! Runs commands one after another, and keeps alive the passes that offer to serve, so that Python starts only once.

use std::io;
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::process::run_once;
use super::python::Library;
use super::server::{self, Server};
use crate::host::{Finished, Process};
use crate::json;

#[derive(Default)]
pub struct Runner {
    /// By the words of each command that has offered to serve.
    services: FxHashMap<(String, Vec<String>), Service>,
    library: Option<Library>,
}

enum Service {
    /// It has no process now, and will get one for the next program.
    Offered,
    Running(Box<Server>),
    /// It made the offer, but then did not take programs a line at a time.
    Withdrawn,
}

impl Runner {
    /// `program` makes a command for the process, which may have a folder or an environment of its own. The second
    /// result is the time that counted against the limit.
    pub fn run(
        &mut self,
        program: impl Fn() -> Command,
        process: &Process,
        memory_limit: u64,
    ) -> io::Result<(Finished, Duration)> {
        if process.is_users && self.library.is_none() {
            self.library = Some(Library::write()?);
        }
        let command = || {
            let mut command = program();
            if let Some(library) = self.library.as_ref().filter(|_| process.is_users) {
                library.offer_to(&mut command);
            }
            command.args(process.args);
            command
        };
        if !json::looks_like_json(process.input) {
            return run_once(command(), process, memory_limit);
        }

        let words = (process.program.to_string(), process.args.to_vec());
        let Some(service) = self.services.remove(&words) else {
            let (mut finished, time) = run_once(command(), process, memory_limit)?;
            if server::take_offer(&mut finished) {
                self.services.insert(words, Service::Offered);
            }
            return Ok((finished, time));
        };
        let server = match service {
            Service::Running(server) => Some(*server),
            Service::Offered => Server::start(command(), process, memory_limit)?,
            Service::Withdrawn => None,
        };
        if let Some(server) = server {
            let (finished, time, server) = server.ask(process)?;
            self.services.insert(words, server.map(Box::new).map_or(Service::Offered, Service::Running));
            return Ok((finished, time));
        }
        self.services.insert(words, Service::Withdrawn);
        let (mut finished, time) = run_once(command(), process, memory_limit)?;
        server::take_offer(&mut finished);
        Ok((finished, time))
    }
}

/// Things that threads borrow. There come to be as many as are ever in use at once.
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T> Pool<T> {
    pub const fn new() -> Pool<T> {
        Pool(Mutex::new(Vec::new()))
    }

    pub fn lend<R>(
        &self,
        make: impl FnOnce() -> io::Result<T>,
        job: impl FnOnce(&mut T) -> io::Result<R>,
    ) -> io::Result<R> {
        let spares = || self.0.lock().expect("nothing can panic while the list is locked");
        let spare = spares().pop();
        let mut borrowed = spare.map_or_else(make, Ok)?;
        let result = job(&mut borrowed);
        spares().push(borrowed);
        result
    }
}
