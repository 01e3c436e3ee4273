//! Each file of `cases/` carries its findings as `; ^ code: message` comments under the line they are on, with
//! the fixes below. `UPDATE_EXPECT=1 cargo test` writes them.

use std::fmt::Write;
use std::path::Path;

use expect_test::expect_file;
use mir_machine::{Context, Function, Target};
use mir_syntax::lines::next_line;
use mir_syntax::stream::{DocumentKind, documents};
use mir_syntax::{Diagnostic, TextEdit, apply_edits};

const MARK: &str = "; ^";

fn findings(text: &str, context: &Context) -> Vec<Diagnostic> {
    let function = Function::new(text.into(), context);
    [crate::check(&function), function.diagnostics].concat()
}

fn annotate(document: &str, context: &Context) -> String {
    let found = findings(document, context);
    let comments = found.iter().map(|diagnostic| {
        let mut comment = format!("    {MARK} {}: {}\n", diagnostic.code.name, diagnostic.message);
        for fix in &diagnostic.fixes {
            writeln!(comment, "    {MARK}   fix: {}", fix.title).unwrap();
            let after = findings(&apply_edits(document, &fix.edits), context);
            assert!(!fix.certain || after.len() < found.len(), "`{}` mends nothing: {after:?}", fix.title);
        }
        TextEdit::insert(next_line(document, diagnostic.span.start as usize) as u32, comment)
    });
    apply_edits(document, &comments.collect::<Vec<_>>())
}

#[test]
fn cases_carry_their_findings() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let marked = std::fs::read_to_string(&path).unwrap();
        let text: String = marked.split_inclusive('\n').filter(|line| !line.contains(MARK)).collect();
        let option = |name| text.lines().next()?.split(' ').find_map(|word| word.strip_prefix(name));
        let [triple, cpu, features] =
            ["-mtriple=", "-mcpu=", "-mattr="].map(|name| option(name).unwrap_or_default());
        let context = Context::new(Target::new(triple, cpu, features));
        let annotated = documents(&text).map(|document| match document.kind {
            DocumentKind::Function => annotate(&text[document.span.range()], &context),
            _ => text[document.span.range()].to_owned(),
        });
        expect_file![path].assert_eq(&annotated.collect::<String>());
    }
}
