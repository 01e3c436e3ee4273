use expect_test::{Expect, expect};

use super::{Fields, Kind, Node};

fn show(node: Node) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match node.kind() {
        Kind::Map => {
            format!(
                "{{{}}}",
                join(node.entries().map(|entry| format!("{}: {}", entry.key(), show(entry))).collect())
            )
        }
        Kind::List => format!("[{}]", join(node.items().map(show).collect())),
        _ => format!("{:?}", node.as_str()),
    }
}

fn check(text: &str, expected: Expect) {
    let (fields, diagnostics) = Fields::parse(text);
    let errors = diagnostics.iter().map(|found| format!("{:?}: {}\n", &text[found.span], found.message));
    expected.assert_eq(&format!("{}\n{}", show(fields.root(text)), errors.collect::<String>()));
}

#[test]
fn reads_what_llc_reads() {
    check(
        "--- # f\nname : \"a\\x41\" # c\nstack:\n- { id: 0,, name: 'it''s',\nsize: 4, }\n- id: 1\n  l:\n  - a\n    b\n\
         frameInfo:\n\tx: [ $a, \"b\" ]\nempty:\nbody: |-\n  bb.0:\n# the end\n...\n",
        expect![[r#"
            {name: "aA", stack: [{id: "0", name: "it's", size: "4"}, {id: "1", l: ["a b"]}], frameInfo: {x: ["$a", "b"]}, empty: "", body: "  bb.0:\n"}
        "#]],
    );
}

#[test]
fn reads_call_sites_as_llc_prints_them() {
    check(
        "c:\n  - { bb: 0, r:\n      - { arg: 0 }\n      - { arg: 1 } }\n  - { bb: 1, r: [] }\n",
        expect![[r#"
        {c: [{bb: "0", r: [{arg: "0"}, {arg: "1"}]}, {bb: "1", r: []}]}
    "#]],
    );
}

#[test]
fn recovers_inside_brackets() {
    check(
        "r:\n  - { id: 0 class: a }\n  - { id: 1, reg: %0 }\n  - { id: 2\n  - { id:3 }\nbody: |\n  x\n",
        expect![[r#"
            {r: [{id: "0", class: "a"}, {id: "1", reg: "%0"}, {id: "2"}, {: "id:3"}], body: "  x\n"}
            "": expected `,` before this
            "%0": a value that starts with `%` must be in quotes
            "{": this `{` has no closing `}`
            "id:3": expected a space after the `:`
        "#]],
    );
    check(
        "r: [ 'a, b ]\nliveins: [ { reg: '$x' ]\nname: 'f'\n",
        expect![[r#"
        {r: ["a", "b"], liveins: [{reg: "$x"}], name: "f"}
        "'a": this quote is never closed
        "{": this `{` has no closing `}`
    "#]],
    );
}

#[test]
fn recovers_at_the_next_line() {
    check(
        "name: f\n  legalized: true\nselected\n; note\nr:\n  - a\n- b\nlast: 1 }\n",
        expect![[r#"
        {name: "f", legalized: "true", r: ["a", "b"], last: "1 }"}
        "legalized": this field must be indented like the one before it, by 0
        "selected": expected `key: value`
        "-": this item must be indented like the one before it, by 2
    "#]],
    );
}

#[test]
fn a_stray_line_does_not_end_the_body() {
    check(
        "body: |\n  bb.0:\n# note\n    A\n B\n    C\n\tD\nname: f\n",
        expect![[r##"
            {body: "  bb.0:\n# note\n    A\n B\n    C\n\tD\n", name: "f"}
            "# note": this `#` comment ends the block for llc; inside it, comments are indented and start with `;`
            "B": this line must be indented by at least 2 spaces, like the block's first
            "\t": a tab ends the block for llc; its lines start with 2 spaces
        "##]],
    );
}

#[test]
fn reads_numbers_and_truth_values() {
    let text = "[0x10, 010, -3, +3, 0b11, on, N, tRUE]".replace('[', "l: [");
    let (fields, _) = Fields::parse(&text);
    let items: Vec<_> = fields.root(&text).list("l").collect();
    assert_eq!(
        items[..5].iter().map(|item| item.as_int()).collect::<Vec<_>>(),
        [Some(16), Some(8), Some(-3), None, Some(3)]
    );
    assert_eq!(
        items[5..].iter().map(|item| item.as_bool()).collect::<Vec<_>>(),
        [Some(true), Some(false), None]
    );
}

#[test]
fn refuses_deep_nesting() {
    for opener in ["[", "{a: ", "- "] {
        let (_, diagnostics) = Fields::parse(&format!("a:\n {}", opener.repeat(100_000)));
        assert!(diagnostics.len() <= 2, "{opener}: {}", diagnostics.len());
    }
}
