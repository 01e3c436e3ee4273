//! Which LLVM a folder gets, and packs and imports that go wrong. `tests/llvm` has the imports that succeed.

use serde_json::json;
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::command::{Project, VALID, misspelt};

const PACK: &str = ".mir-lsp/llvm.pack";
const VERSION_FILE: &str = "cmake/Modules/LLVMVersion.cmake";

/// As good as an import of that release.
fn pack_of(major: u32) -> Vec<u8> {
    std::fs::read(format!("{}/../queries/target/packs/llvm-{major}.pack", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn version_file(major: u32, minor: u32) -> String {
    let set = |part, value| {
        format!("if(NOT DEFINED LLVM_VERSION_{part})\r\n  set(LLVM_VERSION_{part} {value})\r\nendif()\r\n")
    };
    set("MAJOR", major) + &set("MINOR", minor)
}

#[test]
fn a_setting_wins_over_a_pack_and_a_pack_over_the_checkout() {
    let project = Project::new(&[]);
    let expect_release = |flags: &str, start: &str, end: &str| {
        let listing = project.run(&format!("target list{flags}")).stdout;
        let heading = listing.lines().next().unwrap();
        assert!(heading.starts_with(start) && heading.ends_with(end), "{heading}");
        assert_eq!(heading.contains('('), !end.is_empty(), "{heading}");
    };
    expect_release("", "LLVM 22.", "");
    project.write(VERSION_FILE, version_file(20, 1));
    expect_release("", "LLVM 20.", "");
    project.write(PACK, pack_of(21));
    expect_release("", "LLVM 21.", "(imported)");
    project.write("mir-lsp.toml", "llvm = 19");
    expect_release("", "LLVM 19.", "");
    expect_release(" --llvm 22", "LLVM 22.", "");
    expect_release(" --llvm trunk", "LLVM 23 (with the back ends of 22.", ")");
}

#[test]
fn the_list_has_a_line_for_each_back_end() {
    let rows = Project::new(&[]).run("target list --format json").json();
    let riscv = rows.iter().find(|row| row["name"] == "RISCV").unwrap();
    assert!(
        riscv["archs"][0] == "riscv64" && riscv["cpus"].as_array().unwrap().contains(&json!("sifive-u74"))
    );
}

#[test]
fn a_checkout_newer_than_any_pack_gets_warnings_and_one_note() {
    let project = Project::new(&[("llvm/test/a.mir", &misspelt().replace("ADDI", "ADDJ"))]);
    project.write(VERSION_FILE, version_file(24, 0));
    for stand_in in ["22.", "21."] {
        let outcome = project.run("check --format json llvm");
        assert_eq!(
            (outcome.status, outcome.column("severity")),
            (0, ["warning", "hint", "warning"].map(Into::into).into())
        );
        assert!(
            outcome.stdout.contains(&format!("for LLVM 24 but is checked with the back ends of {stand_in}"))
        );
        project.write(PACK, pack_of(21));
    }
}

#[test]
fn a_bad_pack_is_refused_by_name() {
    let project = Project::new(&[("a.mir", VALID)]);
    let sound = pack_of(21);
    let changed =
        |position: usize| [&sound[..position], &[!sound[position]], &sound[position + 1..]].concat();
    for (pack, cause) in [
        (Vec::new(), "it is not a target pack"),
        (VALID.into(), "it is not a target pack"),
        (sound[..10].into(), "it is truncated or damaged"),
        (sound[..sound.len() - 1].into(), "it is truncated or damaged"),
        (changed(sound.len() / 2), "it is truncated or damaged"),
        (changed(8), "it has format"),
    ] {
        project.write(PACK, pack);
        let outcome = project.run("check a.mir");
        let is_named = outcome.stderr.contains("llvm.pack") && outcome.stderr.contains(cause);
        assert!(outcome.status == 2 && is_named, "{}", outcome.stderr);
    }
    assert_eq!(project.run("check --llvm 22 a.mir").status, 0);
}

#[test]
fn a_running_server_picks_up_a_pack() {
    let project = Project::new(&[]);
    let mut client = Client::start(json!({"capabilities": {}}));
    let old = VALID.replace("body:", "hasEHCatchret: false\nbody:");
    client.open(Url::from_file_path(project.path("tests/a.mir")).unwrap().as_str(), &old);
    assert_eq!(client.diagnostics().len(), 1);
    for (major, errors) in [(19, 0), (21, 1)] {
        project.write(PACK, pack_of(major));
        client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
        assert_eq!(client.diagnostics().len(), errors);
    }
}

#[cfg(unix)]
#[test]
fn a_failed_import_names_the_cause_and_keeps_the_old_pack() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new(&[(PACK, "old")]);
    for (name, script) in [
        ("config-14", "echo 14.0.6"),
        ("config-22", "echo 22.1.0"),
        ("other-tool", "echo 'Some Tool'"),
        ("failing-c++", "echo 'main.cpp:1: error: no such header' >&2; exit 1"),
    ] {
        project.write(name, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    for (flags, cause) in [
        ("./nothing", "cannot run ./nothing"),
        ("./other-tool", "./other-tool is no llvm-config"),
        ("./config-14", "is of LLVM 14.0.6, and the import needs 19 or later"),
        ("./config-22 --compiler ./no-c++", "needs a C++ compiler (see --compiler)"),
        ("./config-22 --compiler ./failing-c++", "error: no such header"),
        ("./config-22 --source .", ". has neither llvm/lib/Target nor lib/Target"),
        ("./config-22 --workspace nowhere", "nowhere is no folder"),
        ("./config-22 --output nowhere/a.pack", "cannot write nowhere/a.pack"),
    ] {
        let outcome = project.run(&format!("target import --llvm-config {flags}"));
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{flags}: {}", outcome.stderr);
        assert_eq!(std::fs::read(project.path(PACK)).unwrap(), b"old");
    }
}

#[test]
fn the_server_leaves_out_only_the_source_of_settings_that_is_wrong() {
    for (toml, editor, expected) in [
        ("llvm = 21", json!({"target": {"cpu": "gfx9000"}}), "21"),
        ("lvm = 21", json!({}), "19"),
        ("lvm = 21", json!({"llvm": 20}), "20"),
    ] {
        let project = Project::new(&[("mir-lsp.toml", toml), (VERSION_FILE, &version_file(19, 1))]);
        let mut client = Client::start(json!({"capabilities": {}, "initializationOptions": editor}));
        client.open(Url::from_file_path(project.path("a.mir")).unwrap().as_str(), VALID);
        let status = client.request("mir-lsp/status", json!({"textDocument": {"uri": client.uri}}));
        assert!(status["llvm"].as_str().unwrap().starts_with(expected), "{toml}: {status}");
    }
}

#[test]
fn an_extract_is_for_the_release_of_its_checkout() {
    let dump = "# *** IR Dump After Finalize ISel (finalize-isel) ***:\n# Machine code for function f: IsSSA\n\n\
        bb.0:\n  $s0 = VADDS $s0, $s1, 14, $noreg\n\n# End machine code for function f.\n";
    let project = Project::new(&[("a.log", dump), (VERSION_FILE, &version_file(19, 1))]);
    let extract =
        |flags| project.run(&format!("dump extract a.log --section 1 --triple armv7{flags}")).stdout;
    assert!(extract(" --llvm 22").contains("implicit $fpscr"));
    assert!(extract("").contains("14, $noreg\n"));
}
