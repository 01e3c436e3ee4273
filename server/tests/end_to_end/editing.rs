//! Each feature for reading and writing, once through the protocol.

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::{Client, range};
use crate::command::{Project, VALID, misspelt};

fn document(client: &Client) -> Value {
    json!({"textDocument": {"uri": client.uri}})
}

fn with(mut params: Value, key: &str, value: Value) -> Value {
    params[key] = value;
    params
}

fn column(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn capable(text_document: Value, text: &str) -> Client {
    let mut client = Client::start(json!({"capabilities": {"textDocument": text_document}}));
    client.open("untitled:test.mir", text);
    client
}

#[test]
fn definition_references_and_highlights() {
    let mut client = Client::with_file(VALID);
    let (at, definition, usage) = (client.at(8, 19), range((7, 4), (7, 6)), range((8, 18), (8, 20)));
    let found = client.request("textDocument/definition", at.clone());
    assert_eq!(found, json!([{"uri": client.uri, "range": definition}]));
    let params = with(at.clone(), "context", json!({"includeDeclaration": false}));
    assert_eq!(column(&client.request("textDocument/references", params), "/range"), json!([usage]));
    let highlights = client.request("textDocument/documentHighlight", at);
    assert_eq!(highlights, json!([{"range": definition, "kind": 3}, {"range": usage, "kind": 2}]));
}

#[test]
fn rename_names_the_version_and_refuses_a_clash() {
    let mut client = Client::with_file(VALID);
    assert_eq!(client.request("textDocument/prepareRename", client.at(8, 19)), range((8, 19), (8, 20)));
    let edit = client.request("textDocument/rename", with(client.at(8, 19), "newName", "x".into()));
    assert_eq!(edit["documentChanges"][0]["textDocument"]["version"], 1);
    let ranges = column(&edit["documentChanges"][0]["edits"], "/range");
    assert_eq!(ranges, json!([range((7, 5), (7, 6)), range((8, 19), (8, 20))]));
    let id = client.ask("textDocument/rename", with(client.at(8, 19), "newName", "1".into()));
    assert_eq!(client.response(id)["error"]["message"], "`add_one` already has a `%1`");
}

#[test]
fn symbols_are_nested_only_for_an_editor_that_takes_them() {
    let mut client = capable(json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}), VALID);
    let symbols = client.request("textDocument/documentSymbol", document(&client));
    assert_eq!([&symbols[0]["name"], &symbols[0]["children"][0]["name"]], ["add_one", "bb.0"]);
    let mut client = Client::with_file(VALID);
    let symbols = client.request("textDocument/documentSymbol", document(&client));
    assert_eq!(column(&symbols, "/containerName"), json!([null, "add_one"]));
}

#[test]
fn workspace_symbols_come_from_the_disk_unless_the_file_is_open() {
    let project = Project::new(&[
        ("a.mir", VALID),
        ("deep/b.mir", &VALID.replace("add_one", "padded")),
        ("c.ll", VALID),
    ]);
    let uri = |name| tower_lsp::lsp_types::Url::from_file_path(project.path(name)).unwrap();
    let mut client = Client::start(json!({"capabilities": {}, "rootUri": uri("")}));
    let found = client.request("workspace/symbol", json!({"query": "ADD"}));
    assert_eq!(column(&found, "/name"), json!(["add_one", "padded"]));
    assert_eq!(found[1]["location"], json!({"uri": uri("deep/b.mir"), "range": range((2, 6), (2, 12))}));
    client.open(uri("a.mir").as_str(), &VALID.replace("add_one", "add_two"));
    assert_eq!(
        column(&client.request("workspace/symbol", json!({"query": "ao"})), "/name"),
        json!(["add_two"])
    );
}

#[test]
fn folding_and_selection_ranges() {
    let mut client = Client::with_file(VALID);
    let folds = client.request("textDocument/foldingRange", document(&client));
    assert_eq!(
        [column(&folds, "/startLine"), column(&folds, "/endLine")],
        [json!([2, 4, 5]), json!([11, 10, 10])]
    );
    let params = with(document(&client), "positions", json!([{"line": 8, "character": 14}]));
    let selection = &client.request("textDocument/selectionRange", params)[0];
    assert_eq!(
        [&selection["range"], &selection["parent"]["range"]],
        [&range((8, 13), (8, 17)), &range((8, 4), (8, 23))]
    );
}

#[test]
fn semantic_tokens_count_in_the_agreed_encoding() {
    let text = VALID.replace("ADDI %0, 1", "ADDI /* 😀 */ undef %0, 1").replace('\n', "\r\n");
    let mut client = Client::with_file(&text);
    let params = with(document(&client), "range", range((8, 0), (8, 30)));
    let data = client.request("textDocument/semanticTokens/range", params)["data"].take();
    let expected = [
        [8, 4, 2, 0, 1],
        [0, 3, 3, 3, 0],
        [0, 6, 4, 2, 0],
        [0, 14, 5, 5, 0],
        [0, 6, 2, 0, 4],
        [0, 4, 1, 6, 0],
    ];
    assert_eq!(data, json!(expected.concat()));
    let legend = &client.capabilities["semanticTokensProvider"]["legend"];
    assert_eq!([&legend["tokenTypes"][2], &legend["tokenModifiers"][2]], ["function", "undef"]);
    let full = client.request("textDocument/semanticTokens/full", document(&client))["data"].take();
    assert_eq!(full.as_array().unwrap()[..10], [5, 2, 4, 4, 1, 1, 13, 4, 1, 0]);
}

#[test]
fn inlay_hints_are_for_the_range_and_follow_the_settings() {
    let code = "G_CONSTANT i32 3\n    %3:_(s32) = G_ADD %2, %2\n    %1:gpr = COPY %0";
    let mut client = Client::with_file(&VALID.replace("%1:gpr = ADDI %0, 1", &format!("%2:_(s32) = {code}")));
    let params = with(document(&client), "range", range((9, 0), (10, 0)));
    let hints = client.request("textDocument/inlayHint", params.clone());
    assert_eq!(column(&hints, "/label"), json!(["; 6", "⇒ make %3 a constant"]));
    assert_eq!(hints[1]["position"], json!({"line": 9, "character": 28}));
    assert_eq!(hints[1]["tooltip"], "known-bits: it is always 6");
    let above = with(document(&client), "range", range((0, 0), (9, 0)));
    assert_eq!(client.request("textDocument/inlayHint", above), json!([]));
    let settings = json!({"mir-lsp": {"inlayHints": {"rewrites": false, "operandNames": true}}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    assert_eq!(column(&client.request("textDocument/inlayHint", params), "/label"), json!(["; 6"]));
}

#[test]
fn completion_gives_snippets_only_to_an_editor_that_takes_them() {
    let text = VALID.replace("ADDI %0, 1", "slli");
    let mut client = capable(json!({"completion": {"completionItem": {"snippetSupport": true}}}), &text);
    let item = client.request("textDocument/completion", client.at(8, 17))["items"][0].take();
    assert_eq!(item["textEdit"]["range"], range((8, 13), (8, 17)));
    assert!(item["textEdit"]["newText"].as_str().unwrap().starts_with("SLLI ${1:"));
    let mut client = Client::with_file(&text);
    let item = client.request("textDocument/completion", client.at(8, 17))["items"][0].take();
    assert!(item["textEdit"]["newText"].as_str().unwrap().ends_with(", 0"));
}

#[test]
fn signature_help_and_the_hover_of_an_opcode() {
    let mut client = Client::with_file(VALID);
    let help = client.request("textDocument/signatureHelp", client.at(8, 22));
    assert_eq!(help["activeParameter"], 2);
    assert_eq!(help["signatures"][0]["parameters"].as_array().unwrap().len(), 3);
    let hover = client.hover(8, 14);
    assert!(
        hover["contents"]["value"]
            .as_str()
            .unwrap()
            .contains(help["signatures"][0]["label"].as_str().unwrap())
    );
}

#[test]
fn once_diagnostics_are_pulled_the_pushed_ones_are_withdrawn() {
    let mut client = Client::with_file(&misspelt());
    let pushed = client.diagnostics();
    let report = client.request("textDocument/diagnostic", document(&client));
    assert_eq!(report, json!({"kind": "full", "items": pushed}));
    assert!(!pushed.is_empty() && client.diagnostics().is_empty());
}

#[test]
fn a_clean_up_is_resolved_on_demand_and_not_for_a_stale_version() {
    let text = VALID.replace("%1", "%7");
    let mut client = capable(json!({"codeAction": {"resolveSupport": {"properties": ["edit"]}}}), &text);
    let params = with(document(&client), "range", range((8, 0), (8, 0)));
    let params = with(params, "context", json!({"diagnostics": [], "only": ["source.mir"]}));
    let actions = client.request("textDocument/codeAction", params.clone());
    assert_eq!(
        [column(&actions, "/kind"), column(&actions, "/edit")],
        [json!(["source.mir.renumber"]), json!([null])]
    );
    let edit = client.request("codeAction/resolve", actions[0].clone())["edit"].take();
    assert_eq!(column(&edit["documentChanges"][0]["edits"], "/newText"), json!(["1", "1"]));
    client.replace((0, 0), (0, 0), "\n");
    let id = client.ask("codeAction/resolve", actions[0].clone());
    assert_eq!(client.response(id)["error"]["code"], -32801);
    assert_eq!(Client::with_file(&text).request("textDocument/codeAction", params)[0]["edit"], edit);
}

#[test]
fn the_clean_ups_are_passes_of_fix() {
    let untidy = VALID.replace("%1", "%7").replace("body:", "selected: false\nbody:");
    let untidy = untidy.replace("---\n", "--- |\n  define void @add_one() { ret void }\n...\n---\n");
    let project = Project::new(&[("a.mir", &untidy)]);
    assert_eq!(project.run("fix --pass strip-ir,drop-defaults,renumber --stdout a.mir").stdout, VALID);
}

#[test]
fn a_position_past_the_end_or_a_closed_file_gets_an_empty_answer() {
    let mut client = Client::with_file(VALID);
    let methods = [
        "definition",
        "references",
        "documentHighlight",
        "prepareRename",
        "rename",
        "completion",
        "signatureHelp",
    ];
    let params = with(
        client.at(99, 0),
        "context",
        json!({"includeDeclaration": true, "triggerKind": 1, "isRetrigger": false}),
    );
    let params = with(params, "newName", "x".into());
    for method in methods {
        assert_eq!(
            client.request(&format!("textDocument/{method}"), params.clone()),
            Value::Null,
            "{method}"
        );
    }
    client.close();
    for method in ["documentSymbol", "foldingRange", "semanticTokens/full", "codeLens"] {
        assert_eq!(
            client.request(&format!("textDocument/{method}"), document(&client)),
            Value::Null,
            "{method}"
        );
    }
}

#[test]
fn workspace_symbols_leave_out_ignored_files() {
    let project = Project::new(&[(".gitignore", "b.mir"), ("a.mir", VALID), ("b.mir", VALID)]);
    let folder = json!({"uri": Url::from_file_path(project.path("")).unwrap(), "name": "tests"});
    let mut client = Client::start(json!({"capabilities": {}, "workspaceFolders": [folder]}));
    assert_eq!(client.request("workspace/symbol", json!({"query": ""})).as_array().unwrap().len(), 1);
}
