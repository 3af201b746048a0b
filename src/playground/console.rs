//! The REPL's session, for the page's console and its lessons.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use serde_json::{Value, json};

use super::flags;
use super::host::PageHost;
use crate::diagnostic::words;
use crate::report::page::graphs;
use crate::session::{Reply, Session, draw};
use crate::views::Shown;

/// How much of what one input prints is kept. An endless loop may print until it is stopped.
const PRINTED_BYTES: usize = 64 << 10;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::new(new_session());
}

fn new_session() -> Session {
    Session::new(Rc::new(PageHost), flags::limits(), Default::default())
}

pub fn restart() -> Value {
    SESSION.set(new_session());
    Value::Null
}

pub fn input(text: &str) -> Value {
    SESSION.with_borrow_mut(|session| {
        let mut printed = Printed::default();
        let mut replies = session.input_printing_to(text, &mut printed);
        if printed.left_out > 0 {
            let more = words::grouped(printed.left_out);
            replies.insert(0, Reply::Note(format!("it printed {more} more bytes than the page shows")));
        }
        if !printed.kept.is_empty() {
            replies.insert(0, Reply::Printed(String::from_utf8_lossy(&printed.kept).into()));
        }
        json!({ "replies": Vec::from_iter(replies.iter().map(describe)), "version": session.version_number() })
    })
}

/// The reply's kind and data, and the text that a terminal would show.
fn describe(reply: &Reply) -> Value {
    let mut value = json!(reply);
    value["text"] = draw::reply(reply).into();
    if let Reply::View(shown) = reply {
        let is_drawn = matches!(shown, Shown::Pictures { as_dot: false, .. });
        value["data"] = if is_drawn { graphs::of_shown(shown, 0) } else { Value::Null };
    }
    value
}

#[derive(Default)]
struct Printed {
    kept: Vec<u8>,
    left_out: u64,
}

impl io::Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (kept, rest) = bytes.split_at(bytes.len().min(PRINTED_BYTES - self.kept.len()));
        self.kept.extend(kept);
        self.left_out += rest.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
