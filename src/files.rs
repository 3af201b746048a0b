//! Reading a host's files within a limit, and turning their bytes into text.
//!
//! A file that the user names for output is written through [`crate::destination`], which decides whether it may be.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use crate::diagnostic::{self, Code, Diagnostic};
use crate::host::Host;
use crate::limits;

/// The text of a file, or of standard input for `-`. It is UTF-8 unless a byte-order mark says UTF-16.
pub fn read_text(host: &dyn Host, path: &Path) -> Result<String, Diagnostic> {
    let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
    let bytes = read_bytes(host, path, limits::SOURCE_BYTES as u64)?;
    decode(&name, bytes.ok_or_else(|| diagnostic::too_large(&name))?)
}

/// The contents of a file, or `None` if it holds more than `limit` bytes.
pub fn read_bytes(host: &dyn Host, path: &Path, limit: u64) -> Result<Option<Vec<u8>>, Diagnostic> {
    if host.file_size(path).is_some_and(|size| size > limit) {
        return Ok(None);
    }
    host.open(path).and_then(|file| read_up_to(file, limit)).map_err(|error| failure("read", path, error))
}

fn read_up_to(stream: impl Read, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    stream.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// The text that the bytes of the file `name` spell. A carriage return on its own becomes a newline.
pub fn decode(name: &str, bytes: Vec<u8>) -> Result<String, Diagnostic> {
    let (text, encoding, malformed) = to_text(bytes);
    let text = without_lone_returns(text);
    if malformed {
        let line = 1 + text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count();
        let message = format!("line {line} of {name} is not valid {encoding} text");
        return Err(Diagnostic::error(Code::File, message).help("save the file as UTF-8"));
    }
    Ok(text)
}

/// A text with U+FFFD for whatever is malformed, the name of its encoding, and whether anything was.
#[cfg(feature = "cli")]
fn to_text(bytes: Vec<u8>) -> (String, &'static str, bool) {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = match text {
        // Plain UTF-8 needs no copy.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).expect("it was just checked"),
        text => text.into_owned(),
    };
    (text, encoding.name(), malformed)
}

/// A web page decodes its files with the browser's own tables, which would add 100 KB to every visitor's download.
#[cfg(not(feature = "cli"))]
fn to_text(bytes: Vec<u8>) -> (String, &'static str, bool) {
    let text = String::from_utf8_lossy(&bytes);
    (text.trim_start_matches('\u{feff}').into(), "UTF-8", matches!(text, Cow::Owned(_)))
}

/// A `//` comment would run over a line that ends in a carriage return alone, and silently take the code after it.
pub fn without_lone_returns(text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}

pub fn failure(verb: &str, path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(Code::File, format!("cannot {verb} {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_by_the_byte_order_mark() {
        assert_eq!(decode("f", b"\xef\xbb\xbfhi".into()).unwrap(), "hi");
        assert_eq!(decode("f", b"\xff\xfeh\0i\0".into()).unwrap(), "hi");
        assert!(decode("f", b"a\nb\xe9".into()).unwrap_err().message.contains("line 2"));
    }

    #[test]
    fn stops_reading_an_endless_stream() {
        assert_eq!(read_up_to(io::repeat(0), 100).unwrap(), None);
    }
}
