//! `mir-lsp target import` on Debian's LLVM 19 and 22.

#[expect(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../end_to_end/client.rs"]
mod client;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;
use tower_lsp::lsp_types::Url;

use self::client::Client;

const FUNCTION: &str = "\
# RUN: llc -march=toy -o - %s
---
name: f
body: |
  bb.0:
    $r1 = BLENDrr $r2, $r3
    $r1 = FETCH $r1, 2
    $r1 = FETCH $r4, 2
...
";

#[test]
fn llvm_22_gives_its_built_in_pack() {
    reproduces(22, "");
}

#[test]
fn llvm_19_gives_its_built_in_pack() {
    reproduces(19, "--compress");
}

fn reproduces(major: u32, flags: &str) {
    let folder = TempDir::new().unwrap();
    import(folder.path(), &format!("--llvm-config llvm-config-{major} --output made.pack {flags}"));
    let built_in = format!("{}/../queries/target/packs/llvm-{major}.pack", env!("CARGO_MANIFEST_DIR"));
    let is_same = fs::read(folder.path().join("made.pack")).unwrap() == fs::read(built_in).unwrap();
    assert!(
        is_same,
        "the pack differs; `queries/target/packs/regenerate llvm-config-{major}` writes it anew"
    );
}

#[test]
fn an_out_of_tree_back_end_gets_errors_operand_names_and_definitions() {
    let folder = TempDir::with_prefix("llvm project é").unwrap();
    let root = folder.path().canonicalize().unwrap();
    let description = build_toy(&root);
    let mut client = Client::start(json!({"capabilities": {}}));
    client.open(Url::from_file_path(root.join("llvm/test/a.mir")).unwrap().as_str(), FUNCTION);
    assert_eq!(client.diagnostics()[0]["code"], "unknown-target");

    let progress = import(&root, "--llvm-config llvm/lib/Target/Toy/llvm-config --source . --workspace .");
    assert!(progress.contains("[1/1] Toy\n"), "{progress}");
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    let messages: Vec<_> = client.diagnostics().iter().map(|it| it["message"].to_string()).collect();
    assert!(messages.len() == 1 && messages[0].contains("Toy has no register `r4`"), "{messages:?}");

    let records = fs::read_to_string(&description).unwrap();
    for (line, signature, record) in [
        (5, "result: words = BLENDrr left: words, right: words", "defm BLEND"),
        (6, "loaded: words = FETCH from.base: words, from.displacement: operand", "def FETCH"),
    ] {
        let hover = client.hover(line, 12).to_string();
        assert!(hover.contains(signature), "{hover}");
        let place = client.request("textDocument/definition", client.at(line, 12));
        assert_eq!(place["uri"], Url::from_file_path(&description).unwrap().as_str());
        assert_eq!(
            place["range"]["start"]["line"],
            records.lines().position(|it| it.starts_with(record)).unwrap()
        );
    }
}

/// Lays `import/` out as a back end of llvm-project, and returns its `.td` file.
fn build_toy(root: &Path) -> PathBuf {
    for folder in ["llvm/lib/Target", "build"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/llvm/import"), root.join("llvm/lib/Target/Toy"))
        .unwrap();
    symlink("/usr/lib/llvm-22/include", root.join("llvm/include")).unwrap();
    let description = root.join("llvm/lib/Target/Toy/Toy.td");
    for part in ["register-info", "instr-info", "subtarget"] {
        let options = ["-Illvm/include", &format!("--gen-{part}"), "-o", &format!("build/{part}.inc")];
        let mut tablegen = Command::new("llvm-tblgen-22");
        assert!(tablegen.args(options).arg(&description).current_dir(root).status().unwrap().success());
    }
    description
}

/// Returns what it says of its progress.
fn import(folder: &Path, flags: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mir-lsp"));
    let output = command
        .args(["target", "import"])
        .args(flags.split_whitespace())
        .current_dir(folder)
        .output()
        .unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{messages}");
    messages
}
