//! A pass that stays running, and answers one program after another. `docs/json.md` has the rules.
//!
//! Each program is a line, and so is each answer. An answer starts with [`OFFER`], which tells it from stray prints.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::process::{self, Watched};
use crate::host::{Finished, Process, Termination};
use crate::limits;

const OFFER: &[u8] = br#"{"_serves":true"#;
/// What a server is sent first, and sends back.
const GREETING: &str = r#"{"_serves":true}"#;
/// The whole answer of a pass that has failed on this program, and can go on to the next.
const FAILURE: &[u8] = br#"{"_serves":true,"_failed":true}"#;
/// How long an answer is awaited before the limits are looked at.
const PATIENCE: Duration = Duration::from_millis(10);

pub struct Server {
    watched: Watched,
    requests: Sender<String>,
    /// What the server wrote for each request, up to the end of its answer or of its output.
    outputs: Receiver<Vec<u8>>,
}

impl Server {
    /// `None` if the command does not answer the greeting, as when a script around the pass waits for all its input.
    pub fn start(mut command: Command, process: &Process, memory_limit: u64) -> io::Result<Option<Server>> {
        let mut watched = Watched::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()), memory_limit)?;
        let child = &mut watched.family.child;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both streams are pipes");
        let ((requests, inbox), (outbox, outputs)) = (mpsc::channel(), mpsc::channel());
        // Either pipe may block for ever, so a thread waits on them. It ends when the server does.
        std::thread::Builder::new().spawn(move || relay(stdin, stdout, inbox, outbox))?;
        let (greeting, _, server) =
            Server { watched, requests, outputs }.ask(&Process { input: GREETING, ..*process })?;
        Ok(server.filter(|_| matches!(greeting.termination, Termination::Status(0))))
    }

    /// The result as if the command had run on this input alone, its time, and the server if it can take another.
    pub fn ask(mut self, process: &Process) -> io::Result<(Finished, Duration, Option<Server>)> {
        // JSON has line ends only between its tokens.
        let _ = self.requests.send(process.input.replace('\n', " ") + "\n");
        let mut output = None;
        let termination = self.watched.until(process, |child| {
            match &output {
                None => output = self.outputs.recv_timeout(PATIENCE).ok(),
                // Its output has ended without an answer, so its exit is still to come.
                Some(_) => std::thread::sleep(PATIENCE),
            }
            match &output {
                Some(output) if output.len() > limits::SOURCE_BYTES => Ok(Some(Termination::TooLarge)),
                Some(output) if answer_in(output).is_some() => Ok(Some(Termination::Status(0))),
                _ => process::ending_of(child),
            }
        })?;
        let time = self.watched.settle();
        let mut finished = Finished { termination, output: output.unwrap_or_default(), log: String::new() };
        let is_alive = matches!(finished.termination, Termination::Status(0)) && answer_in(&finished.output).is_some();
        let server = if is_alive {
            finished.log = self.watched.take_log()?;
            Some(self)
        } else {
            finished.log = self.watched.end()?;
            None
        };
        take_offer(&mut finished);
        Ok((finished, time, server))
    }
}

fn relay(mut stdin: ChildStdin, stdout: ChildStdout, requests: Receiver<String>, outputs: Sender<Vec<u8>>) {
    let mut stdout = BufReader::new(stdout);
    for request in requests {
        // A server that has gone takes no input, and its exit status will say why.
        let _ = stdin.write_all(request.as_bytes());
        let (mut limited, mut output, mut line_start) =
            ((&mut stdout).take(limits::SOURCE_BYTES as u64 + 1), vec![], 0);
        while let Ok(1..) = limited.read_until(b'\n', &mut output)
            && !output[line_start..].starts_with(OFFER)
        {
            line_start = output.len();
        }
        let _ = outputs.send(output);
    }
}

fn answer_in(output: &[u8]) -> Option<&[u8]> {
    // A line with no end was cut off when its writer died.
    let mut whole_lines = output.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    Some(whole_lines.find(|line| line.starts_with(OFFER))?.trim_ascii_end())
}

fn lines(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)
}

/// Says whether the command offers to serve. If so, its output becomes the answer alone, and the rest joins its log.
pub fn take_offer(finished: &mut Finished) -> bool {
    let Some(answer) = answer_in(&finished.output) else { return false };
    let stray = Vec::from_iter(lines(&finished.output).filter(|line| !line.is_empty() && !line.starts_with(OFFER)));
    if !stray.is_empty() {
        let stray = stray.join(&b'\n');
        let shown = process::readable(&stray[stray.len().saturating_sub(limits::PASS_LOG_BYTES)..]);
        finished.log = format!("{shown}\n{}", finished.log).trim_end().into();
    }
    if answer == FAILURE {
        finished.termination = Termination::Status(1);
    }
    let fields = &answer[OFFER.len()..];
    finished.output = [b"{", fields.strip_prefix(b",").unwrap_or(fields)].concat();
    true
}
