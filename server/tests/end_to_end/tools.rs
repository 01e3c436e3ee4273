//! The commands that run programs, with shell scripts standing in for llc and the updater.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::client::Client;
use crate::command::{Project, VALID};

/// Its pass turns `ADDI` into `XORI`, and it leaves its arguments beside itself.
const LLC: &str = r#"case "$*" in *-run-pass=none*) cat input.mir ;; *) echo "$*" > "$0.log"; sed s/ADDI/XORI/ input.mir ;; esac"#;

fn text() -> String {
    VALID.replace("-run-pass=none -o - %s", "-run-pass=x -load=a.so -o %t %s | FileCheck %s")
}

fn session(llc: &str, updater: &str, timeout: f64) -> (Project, Client) {
    let project = Project::new(&[]);
    for (name, script) in [("llc", llc), ("updater", updater)] {
        project.write(name, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let tools = json!({"llc": project.path("llc"), "updateMirTestChecks": project.path("updater"), "timeout": timeout});
    let capabilities = json!({"window": {"showDocument": {"support": true}}});
    let mut client =
        Client::start(json!({"capabilities": capabilities, "initializationOptions": {"tools": tools}}));
    client.open("untitled:test.mir", &text());
    (project, client)
}

fn execute(client: &mut Client, command: &str) -> i64 {
    client.ask("workspace/executeCommand", json!({"command": command, "arguments": [{"uri": client.uri}]}))
}

/// Answers the server's next request of this kind, and returns its parameters.
fn grant(client: &mut Client, method: &str, result: Value) -> Value {
    let mut request = client.wait(|message| message["method"] == method);
    client.send(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
    request["params"].take()
}

fn failure(client: &mut Client, command: &str) -> String {
    let id = execute(client, command);
    client.response(id)["error"]["message"].as_str().unwrap().into()
}

#[test]
fn a_lens_runs_llc_only_when_asked_and_opens_the_diff() {
    let (project, mut client) = session(LLC, "", 60.0);
    let lenses = client.request("textDocument/codeLens", json!({"textDocument": {"uri": client.uri}}));
    assert_eq!([&lenses[0]["command"]["title"], &lenses[1]["command"]["title"]], ["Run x", "Update checks"]);
    assert!(!project.path("llc.log").exists());

    let id = client.ask("workspace/executeCommand", lenses[0]["command"].clone());
    let shown = grant(&mut client, "window/showDocument", json!({"success": true}));
    let result = client.response(id)["result"].take();
    assert_eq!(result["functions"][0]["name"], "add_one");
    assert_eq!(result["messages"], "Left out, since it may load code or write a file: -load=a.so\n");
    let path =
        tower_lsp::lsp_types::Url::parse(shown["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    assert!(
        fs::read_to_string(&path).unwrap().contains("-    %1:gpr = ADDI %0, 1\n+    %1:gpr = XORI %0, 1\n")
    );
    let arguments = fs::read_to_string(project.path("llc.log")).unwrap();
    assert_eq!(arguments, "-mtriple=riscv64 -simplify-mir -run-pass=x -o - input.mir\n");
    client.request("shutdown", Value::Null);
    assert!(!path.exists());
}

#[test]
fn the_passes_are_those_of_the_back_end_and_the_shared_ones() {
    let mut client = Client::with_file(VALID);
    let id = execute(&mut client, "mir-lsp.listPasses");
    let passes = client.response(id)["result"].take();
    let has = |name: &str| passes.as_array().unwrap().iter().any(|pass| pass["name"] == name);
    assert_eq!(["riscv-opt-w-instrs", "machine-cse", "si-fold-operands"].map(has), [true, true, false]);
}

#[test]
fn a_failing_missing_or_hanging_llc_gets_a_message() {
    let (project, mut client) = session("echo 'no such pass' >&2; exit 1", "", 60.0);
    assert!(failure(&mut client, "mir-lsp.runPass").ends_with("failed (exit status: 1):\nno such pass"));
    fs::remove_file(project.path("llc")).unwrap();
    assert!(failure(&mut client, "mir-lsp.runPass").ends_with("give its whole path as `mir-lsp.tools.llc`"));
    let (_project, mut client) = session("sleep 600", "", 0.1);
    assert!(failure(&mut client, "mir-lsp.runPass").contains("was stopped after 0.1 s"));
}

#[test]
fn a_project_cannot_name_the_program() {
    let project = Project::new(&[("mir-lsp.toml", "[tools]\nllc = \"/bin/true\"\n"), ("a.mir", VALID)]);
    assert!(project.run("check a.mir").stderr.contains("unknown field `tools`"));
}

#[test]
fn updated_checks_arrive_as_an_edit_that_leaves_the_run_line() {
    let updater = r#"grep -q load "$3" && exit 1; awk '{ print } /bb.0/ { print "    ; CHECK: ADDI" }' "$3" > new; mv new "$3""#;
    let (_project, mut client) = session(LLC, updater, 60.0);
    let id = execute(&mut client, "mir-lsp.updateChecks");
    let edit = grant(&mut client, "workspace/applyEdit", json!({"applied": true}))["edit"].take();
    let expected = json!([{"range": crate::client::range((6, 0), (6, 0)), "newText": "    ; CHECK: ADDI\n"}]);
    assert_eq!(edit["documentChanges"][0]["edits"], expected);
    assert_eq!(client.response(id)["error"], Value::Null);
}
