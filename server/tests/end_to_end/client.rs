//! Plays the editor.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use mir_syntax::{Span, TextEdit};
use serde_json::{Value, json};

/// Only a hang reaches this.
const PATIENCE: Duration = Duration::from_secs(120);

/// The methods that `Client::any_request` fits. The last five are about the whole file.
pub const REQUESTS: &[&str] = &[
    "textDocument/hover",
    "textDocument/definition",
    "textDocument/implementation",
    "textDocument/references",
    "textDocument/documentHighlight",
    "textDocument/prepareRename",
    "textDocument/rename",
    "textDocument/completion",
    "textDocument/signatureHelp",
    "textDocument/selectionRange",
    "textDocument/codeAction",
    "textDocument/inlayHint",
    "textDocument/semanticTokens/range",
    "mir-lsp/controlFlowGraph",
    "mir-lsp/status",
    "mir-lsp/targetChoices",
    "workspace/symbol",
    "textDocument/codeLens",
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/semanticTokens/full",
];

pub struct Client {
    pub server: Child,
    input: Option<ChildStdin>,
    inbox: Receiver<(Instant, Vec<u8>)>,
    /// When the last message was there in full, before it was decoded.
    pub arrival: Instant,
    /// Messages that came while another was awaited.
    backlog: Vec<Value>,
    last_id: i64,
    /// Of the file that was opened last, which the methods below are about.
    pub uri: String,
    pub version: i64,
    /// What the server announced.
    pub capabilities: Value,
}

impl Client {
    /// A session with `text` open.
    pub fn with_file(text: &str) -> Client {
        let mut client = Client::start(json!({"capabilities": {}}));
        client.open("untitled:test.mir", text);
        client
    }

    pub fn start(initialize: Value) -> Client {
        Client::start_program(env!("CARGO_BIN_EXE_mir-lsp"), initialize)
    }

    pub fn start_program(program: &str, initialize: Value) -> Client {
        let mut server = Command::new(program);
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = channel();
        std::thread::spawn(move || {
            while read(&mut output).is_some_and(|body| sender.send((Instant::now(), body)).is_ok()) {}
        });
        let (input, backlog, uri) = (server.stdin.take(), Vec::new(), String::new());
        let mut client = Client {
            server,
            input,
            inbox,
            arrival: Instant::now(),
            backlog,
            last_id: 0,
            uri,
            version: 0,
            capabilities: json!({}),
        };
        client.capabilities = client.request("initialize", initialize)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        (self.uri, self.version) = (uri.into(), 1);
        let document = json!({"uri": uri, "languageId": "llvm-mir", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close(&mut self) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri}}));
    }

    /// Places are a line and a column, both from 0.
    pub fn replace(&mut self, start: (u32, u32), end: (u32, u32), text: &str) {
        self.version += 1;
        let document = json!({"uri": self.uri, "version": self.version});
        let change = json!({"range": range(start, end), "text": text});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    /// The next list that is published for the newest version.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        let (uri, version) = (self.uri.clone(), self.version);
        let is_published = |message: &Value| message["method"] == "textDocument/publishDiagnostics";
        let mut message = self
            .wait(|it| is_published(it) && it["params"]["uri"] == uri && it["params"]["version"] == version);
        self.backlog.retain(|older| !is_published(older) || older["params"]["uri"] != uri);
        serde_json::from_value(message["params"]["diagnostics"].take()).unwrap()
    }

    /// The parameters of a request about one place.
    pub fn at(&self, line: u32, character: u32) -> Value {
        json!({"textDocument": {"uri": self.uri}, "position": {"line": line, "character": character}})
    }

    /// Parameters for each of `REQUESTS`, about one place or the screenful of lines around it.
    pub fn any_request(&self, line: u32, character: u32) -> Value {
        let mut params = self.at(line, character);
        params["positions"] = json!([params["position"]]);
        params["range"] = range((line.saturating_sub(25), 0), (line + 25, 0));
        params["context"] =
            json!({"diagnostics": [], "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false});
        params["newName"] = json!("renamed");
        params["query"] = json!("f1");
        params
    }

    pub fn hover(&mut self, line: u32, character: u32) -> Value {
        self.request("textDocument/hover", self.at(line, character))
    }

    /// The result of a request that succeeds.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        assert_eq!(response["error"], Value::Null, "{method}");
        response["result"].take()
    }

    /// Sends a request and returns its id.
    pub fn ask(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn response(&mut self, id: i64) -> Value {
        self.wait(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub fn send(&mut self, message: Value) {
        self.send_frame(message.to_string().as_bytes());
    }

    pub fn send_frame(&mut self, body: &[u8]) {
        self.send_bytes(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(position) = self.backlog.iter().position(&is_wanted) {
            return self.backlog.remove(position);
        }
        loop {
            let (arrival, body) = self.inbox.recv_timeout(PATIENCE).expect("the server says nothing more");
            let message = serde_json::from_slice(&body).unwrap();
            self.arrival = arrival;
            if is_wanted(&message) {
                return message;
            }
            self.backlog.push(message);
        }
    }

    pub fn hang_up(&mut self) {
        self.input = None;
    }

    pub fn exit_status(&mut self) -> i32 {
        let start = Instant::now();
        loop {
            if let Some(status) = self.server.try_wait().unwrap() {
                return status.code().unwrap();
            }
            assert!(start.elapsed() < PATIENCE, "the server does not end");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

pub fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({"start": {"line": start.0, "character": start.1}, "end": {"line": end.0, "character": end.1}})
}

/// `text`, which is ASCII, after a `WorkspaceEdit` for it.
pub fn apply(text: &str, edit: &Value) -> String {
    let offset = |at: &Value| {
        let [line, column] = ["line", "character"].map(|key| at[key].as_u64().unwrap() as usize);
        text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
    };
    let edits = edit["documentChanges"][0]["edits"].as_array().unwrap().iter().map(|edit| {
        let span = Span::new(offset(&edit["range"]["start"]), offset(&edit["range"]["end"]));
        TextEdit::replace(span, edit["newText"].as_str().unwrap())
    });
    mir_syntax::apply_edits(text, &edits.collect::<Vec<_>>())
}

fn read(output: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut lines = output.lines();
    let length = lines.next()?.ok()?.strip_prefix("Content-Length: ")?.parse().ok()?;
    lines.next()?.ok()?;
    let mut body = Vec::new();
    output.take(length).read_to_end(&mut body).ok()?;
    (body.len() as u64 == length).then_some(body)
}
