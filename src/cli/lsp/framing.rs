//! Reads the client's messages. The reader of `lsp-server` gives up at the first bad one, and this one goes on.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use serde_json::{Value, json};

use crate::limits;

const LENGTH: &str = "content-length:";

pub enum Incoming {
    Message(Message),
    Malformed(Malformed),
    /// The answer to one of the server's requests, none of which needs one.
    Reply,
}

pub struct Malformed {
    /// Null if the message has none that can be read.
    id: Value,
    code: ErrorCode,
    reason: String,
}

impl Malformed {
    /// A `Response` of `lsp-server` cannot have a null id.
    pub fn answer(&self, output: &mut impl Write) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.reason });
        let text = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
        output.flush()
    }
}

fn malformed(id: Value, code: ErrorCode, reason: impl Into<String>) -> Incoming {
    Incoming::Malformed(Malformed { id, code, reason: reason.into() })
}

/// `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        input.take(limits::MESSAGE_BYTES).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        // After a wrong length, the next header follows what is left of a message on the same line.
        if let Some((_, digits)) = line.rsplit_once(LENGTH) {
            length = digits.trim().parse().ok().filter(|&length| length <= limits::MESSAGE_BYTES);
        } else if line.is_empty() && has_header || line.starts_with('{') {
            break;
        }
        has_header |= !line.is_empty();
    }
    let Some(length) = length else {
        let reason = format!("a message needs a Content-Length of at most {} bytes", limits::MESSAGE_BYTES);
        return Some(malformed(Value::Null, ErrorCode::ParseError, reason));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    // An editor may hold a file that is not valid text, and must still be kept in step.
    let text = String::from_utf8_lossy(&body);
    Some(match serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_lone_surrogates(&text))) {
        Ok(value) => classify(value),
        Err(error) => malformed(Value::Null, ErrorCode::ParseError, format!("the message is not JSON: {error}")),
    })
}

/// Puts U+FFFD, which is as long in UTF-16, in the place of each escape of half a surrogate pair.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let (kept, taken) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (&rest[..12], 12),
            (Some(0xd800..0xe000), _) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        mended += kept;
        rest = &rest[taken..];
    }
    mended + rest
}

fn classify(value: Value) -> Incoming {
    let invalid = |id, reason| malformed(id, ErrorCode::InvalidRequest, reason);
    let Value::Object(mut fields) = value else { return invalid(Value::Null, "a message must be an object") };
    let mut params = fields.remove("params").unwrap_or_default();
    if let Some(Value::String(uri)) = params.pointer_mut("/textDocument/uri") {
        *uri = escaped(uri);
    }
    let echoed = |id: Option<Value>| id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default();
    match (fields.remove("method"), fields.remove("id")) {
        (Some(Value::String(method)), None) => Incoming::Message(Notification { method, params }.into()),
        (Some(Value::String(method)), Some(id)) => match serde_json::from_value::<RequestId>(id.clone()) {
            Ok(id) => Incoming::Message(Request { id, method, params }.into()),
            Err(_) => invalid(echoed(Some(id)), "an id must be a string or an integer of 32 bits"),
        },
        (None, _) if fields.contains_key("result") || fields.contains_key("error") => Incoming::Reply,
        (_, id) => invalid(echoed(id), "a message must have a method, which is a string"),
    }
}

/// Some editors leave spaces, brackets and letters such as `é` in a URI as they are, and `lsp-types` refuses those.
fn escaped(uri: &str) -> String {
    let mut result = String::new();
    for (at, byte) in uri.bytes().enumerate() {
        let starts_escape =
            byte == b'%' && uri.as_bytes()[at + 1..].iter().take(2).filter(|it| it.is_ascii_hexdigit()).count() == 2;
        if starts_escape || byte.is_ascii_alphanumeric() || b"-._~:/?#@!$&'()*+,;=".contains(&byte) {
            result.push(byte.into());
        } else {
            result += &format!("%{byte:02X}");
        }
    }
    result
}
