//! An ordinary session.

use serde_json::{Value, json};

use crate::client::{Client, apply, range};
use crate::command::{VALID, misspelt};

#[test]
fn an_error_comes_and_goes_with_the_edits() {
    let mut client = Client::with_file(VALID);
    assert_eq!(client.diagnostics(), [Value::Null; 0]);
    client.replace((8, 17), (8, 17), "Zq");
    let [error] = &client.diagnostics()[..] else { panic!() };
    assert_eq!(error["range"], range((8, 13), (8, 19)));
    assert_eq!((&error["code"], &error["severity"]), (&json!("unknown-opcode"), &json!(1)));
    client.replace((8, 17), (8, 19), "");
    assert_eq!(client.diagnostics(), [Value::Null; 0]);
}

#[test]
fn a_hover_sees_the_edit_before_it() {
    let mut client = Client::with_file(VALID);
    client.replace((8, 13), (8, 17), "XORI");
    let hover = client.hover(9, 17);
    assert_eq!(hover["range"], range((9, 16), (9, 18)));
    let text = hover["contents"]["value"].as_str().unwrap();
    assert!(text.starts_with("`%1` · gpr · XORI, [line 9](untitled:test.mir#L9)"), "{text}");
}

#[test]
fn columns_follow_the_agreed_encoding() {
    for (encoding, column) in [("utf-16", 14), ("utf-8", 17)] {
        let mut client =
            Client::start(json!({"capabilities": {"general": {"positionEncodings": [encoding]}}}));
        assert_eq!(client.capabilities["positionEncoding"], encoding);
        client.open("untitled:a", &VALID.replace("PseudoRET", "/* é😀 */ PseudoRET").replace('\n', "\r\n"));
        client.replace((10, column), (10, column), "Z");
        assert_eq!(client.diagnostics()[0]["range"], range((10, column), (10, column + 10)));
    }
}

#[test]
fn a_quick_fix_names_the_version_it_is_for() {
    let mut client = Client::with_file(&misspelt());
    client.replace((0, 0), (0, 0), "# a comment\n");
    let context = json!({"diagnostics": [], "only": ["quickfix"]});
    let params =
        json!({"textDocument": {"uri": client.uri}, "range": range((11, 0), (11, 0)), "context": context});
    let actions = client.request("textDocument/codeAction", params);
    assert_eq!(actions.as_array().unwrap().len(), 1);
    assert_eq!(actions[0]["isPreferred"], true);
    let edits = json!([{"range": range((11, 4), (11, 14)), "newText": "PseudoRET"}]);
    let document = json!({"uri": client.uri, "version": 2});
    assert_eq!(actions[0]["edit"], json!({"documentChanges": [{"textDocument": document, "edits": edits}]}));
}

#[test]
fn an_error_that_the_test_expects_is_only_information() {
    let mut client = Client::with_file(&misspelt().replace("llc", "not llc"));
    assert_eq!(client.diagnostics()[0]["severity"], 3);
}

#[test]
fn a_closed_file_has_no_diagnostics_and_no_answers() {
    let mut client = Client::with_file(&misspelt());
    assert_eq!(client.diagnostics().len(), 1);
    assert_eq!(client.hover(999, 0), Value::Null);
    client.close();
    let cleared = client.wait(|message| message["method"] == "textDocument/publishDiagnostics");
    assert_eq!(cleared["params"]["diagnostics"], json!([]));
    assert_eq!(client.hover(9, 17), Value::Null);
}

#[test]
fn the_server_ends_on_exit_and_when_its_client_is_gone() {
    let mut client = Client::with_file(VALID);
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), 0);

    let mut client = Client::with_file(VALID);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), 1);

    // This one still waits for an answer about its settings.
    let mut client = Client::start(json!({"capabilities": {"workspace": {"configuration": true}}}));
    client.wait(|message| message["method"] == "workspace/configuration");
    client.hang_up();
    assert_eq!(client.exit_status(), 1);
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_the_process_that_the_client_names() {
    let mut editor = std::process::Command::new("sleep").arg("600").spawn().unwrap();
    let mut client = Client::start(json!({"capabilities": {}, "processId": editor.id()}));
    client.open("untitled:a", VALID);
    assert!(client.hover(9, 17).is_object());
    editor.kill().and_then(|()| editor.wait()).unwrap();
    assert_eq!(client.exit_status(), 1);

    // To a server in a container, the editor's process never existed.
    let mut client = Client::start(json!({"capabilities": {}, "processId": editor.id()}));
    client.open("untitled:a", VALID);
    assert!(client.hover(9, 17).is_object());
}

#[test]
fn a_client_that_resolves_nothing_gets_commands_for_a_large_file() {
    let mut client = Client::with_file(&(VALID.replace("%1", "%7") + &"# a comment\n".repeat(4000)));
    let mut params = client.any_request(8, 5);
    params["context"]["only"] = json!(["source.mir.renumber"]);
    let action = client.request("textDocument/codeAction", params)[0].take();
    assert_eq!(action["edit"], Value::Null);
    client.ask("workspace/executeCommand", action["command"].clone());
    let edit = client.wait(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(apply(&VALID.replace("%1", "%7"), &edit["params"]["edit"]), VALID);
}
