//! Proposed rewrites, through the protocol.

use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::command::{Project, misspelt};

/// Two functions, each with `count` definitions that nothing reads, from line 5 on.
fn unread(count: usize) -> String {
    let code: String = (0..count).map(|number| format!("    %{number}:sreg_32 = S_MOV_B32 0\n")).collect();
    let functions = ["f", "g"].map(|name| format!("---\nname: {name}\nbody: |\n  bb.0:\n{code}...\n"));
    format!("# RUN: llc -mtriple=amdgcn -run-pass=detect-dead-lanes %s\n{}", functions.concat())
}

fn edited_lines(edit: &Value) -> Vec<u64> {
    let edits = edit["documentChanges"][0]["edits"].as_array().unwrap();
    edits.iter().map(|edit| edit["range"]["start"]["line"].as_u64().unwrap()).collect()
}

#[test]
fn actions_have_three_scopes_and_hold_for_one_version() {
    let resolves = json!({"codeAction": {"resolveSupport": {"properties": ["edit"]}}});
    let mut client = Client::start(json!({"capabilities": {"textDocument": resolves}}));
    client.open("untitled:test.mir", &unread(2));
    assert!(client.hover(5, 5)["contents"]["value"].as_str().unwrap().contains("+ dead %0:sreg_32"));
    let context = json!({"diagnostics": [], "only": ["refactor.rewrite"]});
    let params =
        json!({"textDocument": {"uri": client.uri}, "range": range((5, 0), (5, 0)), "context": context});
    let actions: [Value; 3] =
        serde_json::from_value(client.request("textDocument/codeAction", params)).unwrap();
    let edits = actions.clone().map(|action| client.request("codeAction/resolve", action)["edit"].take());
    assert_eq!(edits.each_ref().map(edited_lines), [vec![5], vec![5, 6], vec![5, 6, 12, 13]]);
    assert!(edits.iter().all(|edit| edit["documentChanges"][0]["textDocument"]["version"] == 1));

    client.replace((0, 0), (0, 0), "\n");
    let id = client.ask("codeAction/resolve", actions[2].clone());
    assert_eq!(client.response(id)["error"]["code"], -32801);
}

#[test]
fn hints_are_capped_and_crowd_out_no_error() {
    let text = unread(1200) + "---\nname: h\nbody: |\n  bb.0:\n    S_NOTHING\n...\n";
    let diagnostics = Client::with_file(&text).diagnostics();
    assert_eq!(diagnostics.len(), 1000);
    assert!(diagnostics.iter().any(|diagnostic| diagnostic["code"] == "unknown-opcode"));
}

#[test]
fn a_command_previews_a_pass_or_applies_it() {
    let mut client = Client::with_file(&unread(1));
    let argument = json!({"uri": client.uri, "pass": "detect-dead-lanes", "show": false});
    let command = |name| json!({"command": name, "arguments": [argument]});
    let preview = client.request("workspace/executeCommand", command("mir-lsp.previewRewrite"));
    assert_eq!(preview["diff"].as_str().unwrap().matches("\n+    dead %0").count(), 2);

    let id = client.ask("workspace/executeCommand", command("mir-lsp.applyRewrite"));
    let request = client.wait(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(edited_lines(&request["params"]["edit"]), [5, 11]);
    client.send(json!({"jsonrpc": "2.0", "id": request["id"], "result": {"applied": true}}));
    assert_eq!(client.response(id)["error"], Value::Null);
}

fn preview(text: &str, pass: &str) -> Value {
    let mut client = Client::with_file(text);
    let argument = json!({"uri": client.uri, "pass": pass, "show": false});
    let command = json!({"command": "mir-lsp.previewRewrite", "arguments": [argument]});
    let id = client.ask("workspace/executeCommand", command);
    client.response(id)
}

#[test]
fn the_editor_runs_each_pass_as_fix_does() {
    let old = misspelt().replace("body:", "hasEHCatchret: false\nbody:");
    for (pass, text) in [("upgrade", &old), ("quick-fixes", &misspelt())] {
        let fixed = Project::new(&[]).run_with_input(&format!("fix --pass {pass} --stdout -"), text).stdout;
        let after = preview(text, pass)["result"]["functions"][0]["after"].take();
        assert!(fixed != *text && fixed.ends_with(after.as_str().unwrap()), "{pass}: {after}");
    }
    let refusal = |text: &str, pass| preview(text, pass)["error"]["message"].to_string();
    assert!(refusal(&misspelt(), "known-bits").contains("has errors"));
    assert!(refusal(crate::dump::DUMP, "renumber").contains("a pass dump is not rewritten"));
}

#[test]
fn a_preview_shows_what_changes_outside_the_functions() {
    let module = "--- |\n  define void @f() {\n  entry:\n    ret void\n  }\n...\n";
    let text = format!("# RUN: llc -mtriple=riscv32 %s\n{module}---\nname: f\nbody: |\n  bb.0.entry:\n...\n");
    let diff = preview(&text, "strip-ir")["result"]["diff"].to_string();
    assert!(diff.contains("-  define void @f()") && diff.contains("-  bb.0.entry:"), "{diff}");
}
