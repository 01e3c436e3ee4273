//! What the tests of all passes share.

use std::fmt::Write;

use expect_test::Expect;
use mir_analysis::values::Values;
use mir_machine::{Context, Function, Target};
use mir_syntax::apply_edits;

use crate::{Input, Outcome, Pass};

/// `target` is a triple, and after it a CPU and features if they matter.
pub(crate) fn read(target: &str, text: &str) -> Function {
    let mut words = target.split(' ').chain(std::iter::repeat(""));
    let [triple, cpu, features] = [(); 3].map(|()| words.next().unwrap());
    let function = Function::new(text.into(), &Context::new(Target::new(triple, cpu, features)));
    assert_eq!(function.diagnostics, [], "in\n{text}");
    function
}

pub(crate) fn run(pass: &Pass, function: &Function) -> Outcome {
    let values = Values::new(function, &|| {});
    pass.run(&Input::new(function, &|| &values))
}

/// A function with this body, whose first label may be left out.
pub(crate) fn function(target: &str, body: &str) -> Function {
    let label = if body.starts_with("bb.") { "" } else { "  bb.0:\n" };
    let body: String = body.lines().map(|line| format!("  {}\n", line.trim())).collect();
    read(target, &format!("name: f\ntracksRegLiveness: true\nbody: |\n{label}{body}"))
}

/// Shows what `pass` says, and the lines that it changes. Each rewrite must leave a valid function by itself.
pub(crate) fn check(pass: &Pass, target: &str, body: &str, expected: Expect) {
    let function = function(target, body);
    let outcome = run(pass, &function);
    let mut actual = outcome.obstacle.map_or(String::new(), |obstacle| format!("not run: {obstacle}\n"));
    for diagnostic in outcome.diagnostics(pass) {
        writeln!(
            actual,
            "{}",
            diagnostic.message.trim_start_matches(pass.name).trim_start_matches([':', ' '])
        )
        .unwrap();
    }
    for rewrite in &outcome.rewrites {
        read(target, &apply_edits(&function.text, &rewrite.edits(&function)));
    }
    let after = read(target, &apply_edits(&function.text, &outcome.edits(&function))).text;
    for change in similar::TextDiff::from_lines(&*function.text, &*after).iter_all_changes() {
        if change.tag() != similar::ChangeTag::Equal {
            writeln!(actual, "{} {}", change.tag(), change.value().trim()).unwrap();
        }
    }
    expected.assert_eq(&actual);
}
