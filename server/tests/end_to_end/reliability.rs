//! Clients that misbehave, and long sessions.

use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::command::VALID;

#[test]
fn a_malformed_frame_costs_one_error() {
    let mut client = Client::with_file(VALID);
    let bodies: [(&[u8], i32); 5] =
        [(b"{", -32700), (b"\"\xff\"", -32700), (b"", -32700), (b"[]", -32600), (b"{\"method\": 1}", -32600)];
    for (body, code) in bodies {
        client.send_frame(body);
        assert_eq!(client.wait(|message| message["error"].is_object())["error"]["code"], code);
    }
    for junk in ["Content-Length: many\r\n\r\n{}", "no header\r\n\r\n", "Content-Length: 2\r\n\r\n[1, 2]"] {
        client.send_bytes(junk.as_bytes());
        assert!(client.hover(9, 17).is_object(), "after {junk:?}");
    }
}

#[test]
fn unknown_methods_and_ill_typed_parameters_are_refused() {
    let mut client = Client::with_file(VALID);
    client.notify("no/such", json!({}));
    client.notify("textDocument/didChange", json!({"textDocument": 3}));
    client.send(json!({"jsonrpc": "2.0", "id": 77, "result": null}));
    for (method, code) in [("no/such", -32601), ("$/no/such", -32601), ("textDocument/hover", -32602)] {
        let id = client.ask(method, json!({"position": "here"}));
        assert_eq!(client.response(id)["error"]["code"], code);
    }
    assert!(client.hover(9, 17).is_object());
}

#[test]
fn edits_out_of_range_land_in_the_text() {
    let mut client = Client::with_file(VALID);
    client.replace((500, 3), (u32::MAX, u32::MAX), "# the end\n");
    client.replace((8, 900), (8, 901), " ; a comment");
    client.replace((10, 13), (10, 4), "NOTHING");
    let [error] = &client.diagnostics()[..] else { panic!() };
    assert_eq!(error["range"], range((10, 4), (10, 11)));
}

#[test]
fn half_a_surrogate_pair_keeps_its_column() {
    let mut client = Client::with_file(VALID);
    client.version = 2;
    let change = json!({"range": range((10, 4), (10, 4)), "text": "/* HALF😀 */ "});
    let params = json!({"textDocument": {"uri": client.uri, "version": 2}, "contentChanges": [change]});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params}).to_string();
    client.send_frame(message.replace("HALF", r"\ud83d").replace('😀', r"\ud83d\ude00").as_bytes());
    client.replace((10, 14), (10, 14), "Z");
    assert_eq!(client.diagnostics()[0]["range"], range((10, 14), (10, 24)));
}

#[test]
fn a_flood_of_edits_and_cancellations_keeps_its_order() {
    let mut client = Client::with_file(&VALID.replace("ADDI %0", "ADDI_ %0"));
    let (mut asked, mut name) = (Vec::new(), String::from("ADDI_"));
    for (round, letter) in ('a'..='z').cycle().take(1000).enumerate() {
        let end = (8, 13 + name.len() as u32);
        client.replace(end, end, &letter.to_string());
        name.push(letter);
        asked.push(client.ask("textDocument/hover", client.at(9, 17)));
        if round % 2 == 0 {
            client.notify("$/cancelRequest", json!({"id": asked[round]}));
        }
    }
    for id in asked {
        let code = client.response(id)["error"]["code"].as_i64();
        assert!(matches!(code, None | Some(-32800 | -32801)), "{code:?}");
    }
    assert_eq!(client.diagnostics()[0]["range"], range((8, 13), (8, 13 + name.len() as u32)));
    assert!(client.hover(9, 17)["contents"]["value"].as_str().unwrap().contains(&name));
}

#[cfg(target_os = "linux")]
mod memory {
    use super::*;

    /// Leaking any one copy of the text would cost five times this.
    const MOST_GROWTH: usize = 8 << 20;

    fn resident_bytes(client: &Client) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", client.server.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("RssAnon:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() << 10
    }

    fn assert_flat(client: &mut Client, rounds: usize, mut round: impl FnMut(&mut Client, usize)) {
        (0..rounds / 10).for_each(|number| round(client, number));
        let before = resident_bytes(client);
        (0..rounds).for_each(|number| round(client, number));
        let growth = resident_bytes(client).saturating_sub(before);
        assert!(growth < MOST_GROWTH, "grew by {growth} bytes");
    }

    fn padded(bytes: usize) -> String {
        VALID.replace("...", &format!("    ; {}\n...", "x".repeat(bytes)))
    }

    #[test]
    fn is_flat_over_20_000_edits() {
        let mut client = Client::with_file(&padded(8 << 10));
        assert_flat(&mut client, 5000, |client, number| {
            client.replace((1, 0), (1, 0), &format!("---\nname: f{number}\n"));
            client.replace((10, 17), (10, 17), "Zq");
            assert_eq!(client.diagnostics().len(), 1);
            client.replace((1, 0), (3, 0), "");
            client.replace((8, 17), (8, 19), "");
            assert!(client.hover(9, 17).is_object());
        });
    }

    #[test]
    fn is_flat_over_1000_files() {
        let mut client = Client::with_file("");
        let text = padded(40 << 10);
        assert_flat(&mut client, 1000, |client, number| {
            client.open(&format!("untitled:{number}"), &text);
            assert_eq!(client.diagnostics(), [Value::Null; 0]);
            assert!(client.hover(9, 17).is_object());
            client.close();
        });
    }
}
