//! Opening a large pass dump over LSP.

use serde_json::json;

use crate::client::Client;
use crate::compile::{messages, pipe};
use crate::editor::peak_memory;
use crate::figures::{Column, median, milliseconds, time};

const SIZE: usize = 100_000_000;

/// Copies of one real dump, each with other names for its functions.
pub fn generate() -> String {
    let clang = "clang-22 --target=x86_64-linux-gnu -O2 -S -emit-llvm -o - -x c -";
    let dump =
        messages("llc-22 -print-after-all", &pipe(clang, include_str!("../../tests/llvm/sources/ledger.c")));
    let copy = |number| dump.replace("code for function ", &format!("code for function copy{number}_"));
    (0..SIZE.div_ceil(dump.len())).map(copy).collect()
}

pub fn measure(program: &str, text: &str) -> Column {
    const URI: &str = "untitled:bench.mirlog";
    let lines: Vec<_> = text.lines().collect();
    let is_definition =
        |&line: &usize| lines[line].starts_with("  renamable $") && lines[line].contains(" = ");
    let line = (lines.len() / 2..lines.len()).find(is_definition).expect("no allocated code") as u32;
    // Encoding the text is the editor's time, not the server's.
    let document = json!({"uri": URI, "languageId": "llvm-mir", "version": 1, "text": text});
    let opening =
        json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}});
    let opening = opening.to_string();
    let nested = json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}});
    let mut memory = String::new();
    let mut until = |method: &str| {
        milliseconds(median(|_| {
            let mut client = Client::start_program(program, json!({"capabilities": nested}));
            let place = json!({"textDocument": {"uri": URI}, "position": {"line": line, "character": 14}});
            let taken = time(|| {
                client.send_frame(opening.as_bytes());
                assert!(!client.request(method, place).is_null());
            });
            memory = peak_memory(&client);
            taken
        }))
    };
    vec![
        ("size".into(), format!("{} MB", text.len() / 1_000_000)),
        ("open to hover".into(), until("textDocument/hover")),
        ("open to outline".into(), until("textDocument/documentSymbol")),
        ("server's peak memory".into(), memory),
    ]
}
