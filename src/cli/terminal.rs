//! Standard output and standard error. Colour follows the terminal and `NO_COLOR`.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, StdoutLock, Write};
use std::path::Path;

use crate::destination::Destination;
use crate::diagnostic::{Code, Diagnostic};
use crate::report::uncoloured;

/// Standard output. When its reader has left, as `head` does, the rest is not wanted, and that is no error.
pub struct Output {
    stream: BufWriter<StdoutLock<'static>>,
    is_terminal: bool,
    has_colour: bool,
    pub is_closed: bool,
    /// Whether the run has files to write, and so must go on after the reader has left.
    pub outlives_reader: bool,
}

impl Output {
    pub fn new() -> Output {
        let stream = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        // This also asks a Windows console to obey colour codes. One that is too old for them gets none.
        let has_colour = anstream::AutoStream::auto(io::stdout()).current_choice() == anstream::ColorChoice::AlwaysAnsi;
        Output { stream, is_terminal: io::stdout().is_terminal(), has_colour, is_closed: false, outlives_reader: false }
    }

    pub fn has_colour(&self) -> bool {
        self.has_colour
    }

    /// Writes text that may have colour codes.
    pub fn styled(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.has_colour() { self.plain(text) } else { self.plain(&uncoloured(text)) }
    }

    pub fn plain(&mut self, text: &str) -> Result<(), Diagnostic> {
        match self.write_all(text.as_bytes()).and_then(|()| self.flush()) {
            Err(error) if !self.is_closed => {
                Err(Diagnostic::error(Code::File, format!("cannot write the output: {error}")))
            }
            _ => Ok(()),
        }
    }

    fn watch(&mut self, result: io::Result<()>) -> io::Result<()> {
        self.is_closed |= result.as_ref().is_err_and(|error| error.kind() == ErrorKind::BrokenPipe);
        if self.is_closed && self.outlives_reader { Ok(()) } else { result }
    }

    /// Writes to the file, if there is one.
    pub fn or_file(&mut self, file: Option<Destination>, text: &str) -> Result<(), Diagnostic> {
        match file {
            Some(file) => file.write(text),
            None => self.plain(text),
        }
    }
}

/// The file that `-o` names, unless that is `-`, for standard output.
pub fn named_file(option: Option<&Path>) -> Option<&Path> {
    option.filter(|path| path.as_os_str() != "-")
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result =
            self.stream.write_all(bytes).and_then(|()| if self.is_terminal { self.stream.flush() } else { Ok(()) });
        self.watch(result).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.stream.flush();
        self.watch(result)
    }
}

/// Writes to standard error. If even that fails, there is nowhere left to say so.
pub fn inform(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}
