//! Pass dumps on the command line and through the protocol.

use expect_test::expect;
use serde_json::json;

use crate::client::{Client, range};
use crate::command::Project;

pub const DUMP: &str = "\
# *** IR Dump After Selection (isel) ***:
# Machine code for function f: IsSSA
bb.0:
  %0:gr32 = MOV32ri 0
  RET 0
# End machine code for function f.
# *** IR Dump After Slot index numbering (slotindexes) ***:
# Machine code for function f: IsSSA
0B\tbb.0:
16B\t  %0:gr32 = MOV32ri 0
32B\t  RET 0
# End machine code for function f.
# *** IR Dump After Peepholes (peephole-opt) ***:
# Machine code for function f: IsSSA
bb.0:
  %0:gr32 = MOV32r0 implicit-def dead $eflags
  RET 0
# End machine code for function f.
";

#[test]
fn lists_compares_and_follows() {
    let project = Project::new(&[("a.log", DUMP)]);
    let list = project.run("dump list --format json a.log");
    assert_eq!(list.column("pass"), ["isel", "slotindexes", "peephole-opt"]);
    assert_eq!(list.column("changed"), [true, false, true]);
    assert_eq!(list.column("line"), [1, 7, 13]);
    expect![[r#"
        --- f, section 2, after Slot index numbering (slotindexes)
        +++ f, section 3, after Peepholes (peephole-opt)
        @@ -1,6 +1,6 @@
         # Machine code for function f: IsSSA

         bb.0:
        -  %0:gr32 = MOV32ri 0
        +  %0:gr32 = MOV32r0 implicit-def dead $eflags
           RET 0
         # End machine code for function f.
    "#]]
    .assert_eq(&project.run("dump diff a.log").stdout.replace("\n \n", "\n\n"));
    let history = project.run("dump history a.log --line 10").stdout;
    expect![[r#"
        present after `isel` (section 1, line 4)
            %0:gr32 = MOV32ri 0
        changed by `peephole-opt` or an earlier pass (section 3, line 16)
            %0:gr32 = MOV32r0 implicit-def dead $eflags
    "#]]
    .assert_eq(&history);
    assert_eq!(project.run("dump history a.log --register 0").stdout, history);
}

#[test]
fn sections_have_facts_and_graphs() {
    let project = Project::new(&[("a.log", DUMP)]);
    assert_eq!(project.run("facts --format json a.log").column("section"), [1, 2, 3]);
    let facts = project.run("facts --format json --section 2 a.log").column("values");
    assert_eq!((facts.len(), &facts[0][0]["line"]), (1, &json!(10)));
    assert_eq!(facts[0][0]["bits"], "0".repeat(32));
    let listing = project.run("facts --section 3 a.log").stdout;
    assert!(listing.starts_with("f, section 3, after Peepholes (peephole-opt):\n"), "{listing}");
    assert_eq!(project.run("cfg --section 1 a.log").stdout.matches("digraph").count(), 1);
    assert!(project.run("cfg a.log").stdout.contains("section 3, after Peepholes"));
}

#[test]
fn an_extract_is_a_valid_file() {
    let project = Project::new(&[("a.log", DUMP)]);
    let extract = project.run("dump extract a.log --section 2 --triple x86_64").stdout;
    assert!(extract.starts_with("# RUN: llc -mtriple=x86_64 -run-pass=peephole-opt -o - %s\n"));
    let check = project.run_with_input("check - --format json", &extract);
    assert_eq!((check.status, &*check.stdout), (0, ""));
}

#[test]
fn refuses_with_the_reason() {
    let project = Project::new(&[("a.log", DUMP), ("b.log", "nothing\n")]);
    let commands = [
        "dump list b.log",
        "dump extract a.log --section 4",
        "dump diff a.log --pass greedy",
        "dump history a.log --line 99",
        "fix --pass quick-fixes --write a.log",
    ];
    let outcomes = commands.map(|command| project.run(command));
    assert!(outcomes.iter().all(|outcome| outcome.status == 2));
    expect![[r#"
        mir-lsp: b.log holds no machine code as -print-after-all prints it
        mir-lsp: there is no section 4; the dump's last is 3
        mir-lsp: no section is of that function and pass; `dump list` shows them all
        mir-lsp: that line holds no instruction of a whole section
        mir-lsp: a.log: a pass dump is not rewritten; `mir-lsp dump extract` makes a .mir file of a section
        Changed 0 of 1 file.
    "#]]
    .assert_eq(&outcomes.map(|outcome| outcome.stderr).concat());
}

#[test]
fn an_editor_gets_lenses_actions_and_histories() {
    let mut client = Client::with_file(DUMP);
    assert_eq!(client.diagnostics().len(), 0);
    let document = json!({"uri": client.uri});
    let mut run = |method: &str, params, pointer: &str| {
        let mut command = client.request(method, params).pointer(pointer).unwrap().clone();
        command["arguments"][0]["show"] = false.into();
        client.request("workspace/executeCommand", command)
    };
    let diff = run("textDocument/codeLens", json!({"textDocument": document}), "/0/command");
    assert_eq!(diff["title"], "peephole-opt or an earlier pass");
    assert!(diff["diff"].as_str().unwrap().contains("\n-  %0:gr32 = MOV32ri 0\n+  %0:gr32 = MOV32r0"));
    let params =
        json!({"textDocument": document, "range": range((3, 0), (3, 0)), "context": {"diagnostics": []}});
    let extract = run("textDocument/codeAction", params, "/0/command");
    assert!(extract["text"].as_str().unwrap().contains("    %0:gr32 = MOV32ri 0\n"));
    let places = client.request("textDocument/implementation", client.at(9, 18));
    let lines: Vec<_> =
        places.as_array().unwrap().iter().map(|place| &place["range"]["start"]["line"]).collect();
    assert_eq!(lines, [3, 15]);
}
