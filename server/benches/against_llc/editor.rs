//! An editing session over LSP.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::client::{Client, REQUESTS};
use crate::figures::{Column, beside, median, megabytes, milliseconds, time};

const PULL: &str = "textDocument/diagnostic";
/// As when asked to rename a physical register, which is an answer too.
const REFUSED: i64 = -32803;

/// An instruction with a result: its line, the column of the result and the end of the opcode.
#[derive(Clone, Copy)]
struct Spot {
    line: u32,
    result: u32,
    opcode_end: u32,
}

/// The figures of typing, and those of each request.
pub fn measure(program: &str, text: &str, llc: Duration) -> [Column; 2] {
    let spots = spots(text);
    let spot = |round: usize| spots[(spots.len() / 2 + round * 7919) % spots.len()];
    // As in VS Code and Neovim, the edits of whole-file actions wait until one is chosen.
    let lazy = json!({"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}});
    let mut client = Client::start_program(program, json!({"capabilities": lazy}));
    let opening = time(|| {
        client.open("untitled:bench.mir", text);
        client.diagnostics();
    });
    let to_error = median(|round| {
        let is_there = |found: &Value| found["range"]["start"]["line"] == spot(round).line;
        let taken = time(|| assert!(misspell(&mut client, spot(round)).iter().any(is_there)));
        mend(&mut client, spot(round));
        client.diagnostics();
        taken
    });
    let to_hover = median(|round| {
        let spot = spot(round);
        misspell(&mut client, spot);
        time(|| {
            mend(&mut client, spot);
            assert!(client.hover(spot.line, spot.result + 1).is_object());
        })
    });
    let typing = vec![
        ("llc".into(), milliseconds(llc)),
        ("open to diagnostics".into(), milliseconds(opening)),
        ("edit to error".into(), beside(to_error, llc)),
        ("edit to hover".into(), beside(to_hover, llc)),
        ("server's peak memory".into(), peak_memory(&client)),
    ];
    let mut requests = Column::new();
    // Each is the first request about its function since an edit there was checked. A request for
    // diagnostics ends the pushed ones, so it comes last.
    for &method in REQUESTS.iter().chain([&PULL]) {
        let mut has_failed = false;
        let taken = median(|round| {
            let spot = spot(round);
            misspell(&mut client, spot);
            mend(&mut client, spot);
            client.diagnostics();
            let params = client.any_request(spot.line, spot.result + 1);
            let start = Instant::now();
            let id = client.ask(method, params);
            has_failed |= client.response(id)["error"]["code"].as_i64().is_some_and(|it| it != REFUSED);
            client.arrival - start
        });
        let label = format!("`{}`", method.trim_start_matches("textDocument/"));
        requests.push((label, if has_failed { "fails".into() } else { milliseconds(taken) }));
    }
    [typing, requests]
}

fn misspell(client: &mut Client, Spot { line, opcode_end, .. }: Spot) -> Vec<Value> {
    client.replace((line, opcode_end), (line, opcode_end), "Zq");
    client.diagnostics()
}

fn mend(client: &mut Client, Spot { line, opcode_end, .. }: Spot) {
    client.replace((line, opcode_end), (line, opcode_end + 2), "");
}

fn spots(text: &str) -> Vec<Spot> {
    let lines = text.lines().zip(0..).skip_while(|(line, _)| !line.starts_with("body:"));
    let spots = lines.filter_map(|(text, line)| {
        let (results, rest) = text.split_once(" = ").filter(|(results, _)| !results.contains(';'))?;
        let opcode = rest.split(' ').next().filter(|opcode| opcode.starts_with(char::is_uppercase))?;
        let opcode_end = (results.len() + " = ".len() + opcode.len()) as u32;
        Some(Spot { line, result: results.find(['%', '$'])? as u32, opcode_end })
    });
    spots.collect()
}

/// Only Linux tells.
pub fn peak_memory(client: &Client) -> String {
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.server.id())).unwrap_or_default();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    peak.map_or("unknown".into(), megabytes)
}
