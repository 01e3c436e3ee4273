//! What an editor's status bar shows.

use serde_json::{Value, json};

use crate::client::Client;
use crate::command::VALID;

fn ask(client: &mut Client, method: &str) -> Value {
    client.request(method, json!({"textDocument": {"uri": client.uri}}))
}

#[test]
fn the_status_follows_the_file_and_the_settings() {
    let mut client = Client::with_file(&format!("# RUN: llc -mtriple=riscv32 -mattr=+m %s\n{VALID}"));
    let status = ask(&mut client, "mir-lsp/status");
    let target = json!({
        "backend": "RISCV", "triple": "riscv32", "cpu": "", "attrs": "+m", "origin": "a RUN line", "isFallback": false
    });
    assert_eq!((&status["target"], &status["otherTargets"]), (&target, &json!(1)));

    client.replace((0, 0), (2, 0), "");
    client.notify("workspace/didChangeConfiguration", json!({"settings": {"mir-lsp": {"llvm": "19"}}}));
    let status = ask(&mut client, "mir-lsp/status");
    assert_eq!(
        (&status["target"]["origin"], &status["target"]["isFallback"]),
        (&json!("the opcodes"), &json!(true))
    );
    assert!(status["llvm"].as_str().unwrap().starts_with("19."), "{status}");

    client.close();
    assert_eq!(ask(&mut client, "mir-lsp/status"), Value::Null);
}

#[test]
fn a_file_may_have_no_target() {
    let mut client = Client::with_file("");
    assert_eq!(ask(&mut client, "mir-lsp/status")["target"], Value::Null);
    assert_eq!(ask(&mut client, "mir-lsp/targetChoices")["cpus"], json!([]));
}

#[test]
fn the_choices_fit_the_back_end() {
    let choices = ask(&mut Client::with_file(VALID), "mir-lsp/targetChoices");
    let offers = |list: &str, value: &str| choices[list].as_array().unwrap().contains(&json!(value));
    assert!(offers("triples", "amdgcn") && offers("llvm", "19"), "{choices}");
    assert!(offers("cpus", "sifive-u74") && !offers("cpus", "gfx900"), "{choices}");
}
