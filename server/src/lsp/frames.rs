//! JSON-RPC messages on a byte stream. A bad frame costs one error response, never the session.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

/// Room for the largest file with its JSON escapes.
const LONGEST_BODY: u64 = 2 * mir_ide::LARGEST_FILE as u64;
const LONGEST_HEADER: u64 = 4096;
const LENGTH_HEADER: &str = "content-length:";

pub enum Incoming {
    Request(Request),
    Response(Response),
    /// The answer to something that is neither.
    Refused(Response),
}

/// The next message, or `None` once the stream has ended.
pub fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let length = read_headers(input)?;
    let mut frame = input.take(length);
    if length > LONGEST_BODY {
        io::copy(&mut frame, &mut io::sink()).ok()?;
        return Some(refuse(Id::Null, Error::invalid_request()));
    }
    let mut body = Vec::new();
    frame.read_to_end(&mut body).ok()?;
    let parsed = serde_json::from_slice(&body).or_else(|_| {
        replace_lone_surrogates(&mut body);
        serde_json::from_slice(&body)
    });
    Some(parsed.map_or_else(|_| refuse(Id::Null, Error::parse_error()), classify))
}

pub fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_string(message)?;
    // Ending in a line break lets line-buffered standard output pass the frame on in one write.
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}\n", body.len() + 1).as_bytes())?;
    output.flush()
}

/// Passes over anything before the next `Content-Length`, which finds the thread again after a frame
/// whose length was wrong or missing.
fn read_headers(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return length;
        }
    }
}

fn classify(mut message: Value) -> Incoming {
    let id = serde_json::from_value::<Id>(message["id"].clone()).ok().filter(|id| *id != Id::Null);
    let Some(method) = message["method"].as_str().map(str::to_owned) else {
        return match serde_json::from_value(message) {
            Ok(response) => Incoming::Response(response),
            Err(_) => refuse(id.unwrap_or_default(), Error::invalid_request()),
        };
    };
    let mut request = Request::build(method);
    if let Some(id) = id {
        request = request.id(id);
    }
    // Some clients send null where a method has no parameters, which tower-lsp refuses.
    if !message["params"].is_null() {
        request = request.params(message["params"].take());
    }
    Incoming::Request(request.finish())
}

fn refuse(id: Id, error: Error) -> Incoming {
    Incoming::Refused(Response::from_error(id, error))
}

/// Editors with UTF-16 buffers can send half a surrogate pair. Dropping that edit would put our copy
/// out of step; U+FFFD takes the same one column.
fn replace_lone_surrogates(json: &mut [u8]) {
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        at += match unit_at(json, at) {
            Some(0xd800..0xdc00) if matches!(unit_at(json, at + 6), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                json[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ if json[at] == b'\\' => 2,
            _ => 1,
        };
    }
}
