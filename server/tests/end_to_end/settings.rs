//! `mir-lsp.toml`, flags and the editor's settings.

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::command::{Project, VALID, misspelt};

#[test]
fn the_nearest_file_sets_levels_and_excludes_paths() {
    let project = Project::new(&[
        ("mir-lsp.toml", "exclude = ['old/']\n[levels]\nunknown-opcode = 'warning'\n"),
        ("strict/mir-lsp.toml", ""),
        ("a.mir", &misspelt()),
        ("old/b.mir", &misspelt()),
        ("strict/c.mir", &misspelt()),
    ]);
    assert_eq!(project.run("check --format json .").column("severity"), ["warning", "error"]);
    assert_eq!(project.run("check a.mir old/b.mir").stderr, "Checked 1 file (1 excluded): 1 warning.\n");
    assert_eq!(project.run("check a.mir").status, 0);
    assert_eq!(project.run("check --deny-warnings strict/../a.mir").status, 1);
}

#[test]
fn flags_win_over_the_file_and_the_default_loses() {
    let bare = VALID.split_once('\n').unwrap().1;
    let toml = "[default-target]\ntriple = 'aarch64'\n";
    let project = Project::new(&[("mir-lsp.toml", toml), ("named.mir", VALID), ("bare.mir", bare)]);
    assert_eq!(project.run("check named.mir").status, 0);
    assert_eq!(project.run("check bare.mir").status, 1);
    assert_eq!(project.run("check --triple riscv32 --attrs -c bare.mir").status, 0);
    assert_eq!(project.run("check --triple x86_64 named.mir").status, 1);
}

#[test]
fn a_wrong_setting_is_status_2_and_names_its_place() {
    let project = Project::new(&[("a.mir", VALID)]);
    for (flags, cause) in [
        ("--llvm 3", "LLVM `3`"),
        ("--triple z80", "`z80`"),
        ("--cpu gfx9", "the CPU `gfx9`"),
        ("--triple riscv64 --attrs +m,-sse2", "RISCV has no feature `sse2`"),
        ("--triple amdgcn --cpu gfx9", "`gfx9`"),
    ] {
        let outcome = project.run(&format!("check {flags} a.mir"));
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
    for (toml, cause) in [
        ("\nlevel = 1", "line 2: unknown field `level`"),
        ("[levels]\nsyntax = 'loud'", "line 2: unknown variant `loud`"),
        ("[levels]\nsyntx = 'off'", "no diagnostic has the code `syntx`; did you mean `syntax`?"),
    ] {
        project.write("mir-lsp.toml", toml);
        let outcome = project.run("check a.mir");
        assert!(
            outcome.status == 2 && outcome.stderr.contains(&format!("mir-lsp.toml: {cause}")),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn the_editor_changes_settings_without_a_restart() {
    let options = json!({"levels": {"unknown-opcode": "warning"}, "defaultTarget": {"triple": ""}, "trace": {"server": "off"}});
    let capabilities = json!({"workspace": {"configuration": true}});
    let mut client = Client::start(json!({"capabilities": capabilities, "initializationOptions": options}));
    client.open("untitled:a", &misspelt());
    assert_eq!(client.diagnostics()[0]["severity"], 2);

    let id = client.wait(|message| message["method"] == "workspace/configuration")["id"].take();
    client.send(json!({"jsonrpc": "2.0", "id": id, "result": [{"levels": {"unknown-opcode": "off"}}]}));
    assert_eq!(client.diagnostics(), [Value::Null; 0]);

    client.notify("workspace/didChangeConfiguration", json!({"settings": {"mir-lsp": {"llvm": 3}}}));
    assert_eq!(client.diagnostics()[0]["severity"], 1);
    let shown = client.wait(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("LLVM `3` is not known"));
}

#[test]
fn a_running_server_follows_the_settings_file() {
    let project = Project::new(&[("mir-lsp.toml", "levels.unknown-opcode = 'hint'")]);
    let mut client = Client::start(json!({"capabilities": {}}));
    client.open(Url::from_file_path(project.path("tests/a.mir")).unwrap().as_str(), &misspelt());
    assert_eq!(client.diagnostics()[0]["severity"], 4);
    project.write("mir-lsp.toml", "");
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(client.diagnostics()[0]["severity"], 1);
}
