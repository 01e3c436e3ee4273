//! The control-flow graph, as editors and `mir-lsp cfg` get it.

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::command::Project;

const HEAD: &str = "# RUN: llc -mtriple=riscv64 -run-pass=none -o - %s\n---\nname: f\nbody: |\n";

/// After `HEAD`, `bb.0` is on line 4, counting from 0.
const BRANCHES: &str = "  bb.0:
    successors: %bb.7(1), %bb.1(2), %bb.7(5)
    %0:gpr = COPY $x10
    BEQ %0, $x0, %bb.7
  bb.1:
    PseudoRET
  bb.2:
    %1:gpr = COPY $x10
  bb.7:
    PseudoRET implicit $x10
...
";

fn graph_at(client: &mut Client, line: u32) -> Value {
    client.request("mir-lsp/controlFlowGraph", client.at(line, 2))
}

/// Each block takes two lines.
fn function_of(blocks: usize, successors: impl Fn(usize) -> Vec<usize>) -> String {
    let block = |number| {
        let names: Vec<_> = successors(number).iter().map(|target| format!("%bb.{target}")).collect();
        format!("  bb.{number}:\n    successors: {}\n", names.join(", "))
    };
    HEAD.to_owned() + &(0..blocks).map(block).collect::<String>()
}

#[test]
fn blocks_and_edges_are_as_llc_has_them() {
    let mut client = Client::with_file(&[HEAD, BRANCHES].concat());
    let graph = graph_at(&mut client, 5);
    let blocks = json!([
        {"label": "bb.0", "lines": ["(1 instruction)", "BEQ %0, $x0, %bb.7"], "mayRun": true, "range": range((4, 2), (7, 22))},
        {"label": "bb.1", "lines": ["PseudoRET"], "mayRun": true, "range": range((8, 2), (9, 13))},
        {"label": "bb.2", "lines": ["(1 instruction)"], "mayRun": false, "range": range((10, 2), (11, 22))},
        {"label": "bb.7", "lines": ["PseudoRET"], "mayRun": true, "range": range((12, 2), (13, 27))},
    ]);
    let edges = json!([
        {"from": 0, "to": 3, "label": "75%", "mayRun": true},
        {"from": 0, "to": 1, "label": "25%", "mayRun": true},
        {"from": 2, "to": 3, "label": "", "mayRun": false},
    ]);
    assert_eq!(graph, json!({"function": "f", "blocks": blocks, "edges": edges, "notes": []}));
    assert_eq!(graph_at(&mut client, 999), Value::Null);
}

#[test]
fn an_error_that_may_hide_an_edge_greys_nothing() {
    let mut client = Client::with_file(&[HEAD, &BRANCHES.replace("%bb.1(2)", "%bb.(2)")].concat());
    let graph = graph_at(&mut client, 5);
    assert!(graph["blocks"].as_array().unwrap().iter().all(|block| block["mayRun"] == true), "{graph}");
    assert_eq!(graph["notes"], json!(["Errors in the function may hide edges."]));
}

#[test]
fn a_large_function_is_cut_to_the_blocks_around_the_cursor() {
    let chain = function_of(1000, |number| vec![(number + 1) % 1000]);
    let dense = function_of(60, |_| (0..60).collect());
    for (text, cursors, shown) in [(chain, [0, 549, 999], 200), (dense, [0, 31, 59], 12)] {
        let mut client = Client::with_file(&text);
        for cursor in cursors {
            let graph = graph_at(&mut client, 4 + 2 * cursor);
            let blocks = graph["blocks"].as_array().unwrap();
            assert_eq!(blocks.len(), shown);
            assert!(blocks.iter().any(|block| block["label"] == format!("bb.{cursor}")));
            assert!(graph["notes"][0].as_str().unwrap().starts_with(&format!("Only the {shown} of ")));
        }
    }
}

#[test]
fn cfg_prints_dot_in_which_names_stay_text() {
    let other = "---\nname: 'a\"\\N&lt;'\nbody: |\n  bb.0:\n    PseudoRET implicit $x10\n...\n";
    let project = Project::new(&[("a.mir", &[HEAD, BRANCHES, other].concat()), ("empty.mir", "")]);
    expect![[r#"
        digraph "f" {
          label="f";
          labelloc=t;
          node [shape=box, fontname=monospace];
          0 [label="bb.0\l(1 instruction)\lBEQ %0, $x0, %bb.7\l"];
          1 [label="bb.1\lPseudoRET\l"];
          2 [label="bb.2\l(1 instruction)\l", style=dashed, color=gray60, fontcolor=gray60];
          3 [label="bb.7\lPseudoRET\l"];
          0 -> 3 [label="75%"];
          0 -> 1 [label="25%"];
          2 -> 3 [label="", style=dashed, color=gray60, fontcolor=gray60];
        }
        digraph "a\"\\N&amp;lt;" {
          label="a\"\\N&amp;lt;";
          labelloc=t;
          node [shape=box, fontname=monospace];
          0 [label="bb.0\lPseudoRET\l"];
        }
    "#]]
    .assert_eq(&project.run("cfg a.mir").stdout);

    let one = project.run("cfg a.mir --function f --instructions").stdout;
    assert_eq!(one.matches("digraph").count(), 1);
    assert!(one.contains(r"bb.0\l%0:gpr = COPY $x10\lBEQ %0, $x0, %bb.7\l"), "{one}");
    for (arguments, cause) in
        [("cfg a.mir --function g", "no machine function named g"), ("cfg empty.mir", "no machine function")]
    {
        let outcome = project.run(arguments);
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn a_branch_that_is_never_taken_is_greyed() {
    let body = BRANCHES.replacen("COPY $x10", "ADDI $x0, 1", 1);
    let graph = graph_at(&mut Client::with_file(&[HEAD, &body].concat()), 5);
    let may_run = |list: &str| {
        graph[list].as_array().unwrap().iter().map(|it| it["mayRun"] == true).collect::<Vec<_>>()
    };
    assert_eq!(may_run("blocks"), [true, true, false, false]);
    assert_eq!(may_run("edges"), [false, true, false]);
}
