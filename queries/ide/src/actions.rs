//! Code actions. A new source of them is a row of `SOURCES`.

use std::collections::BTreeSet;

use mir_syntax::{Fix, Span, TextEdit};

use crate::{Finding, Snapshot};

/// Adds the actions for a span of the file.
type Source = fn(&Snapshot, Span, &mut Vec<Action>);

const SOURCES: &[(ActionKind, Source)] = &[
    (ActionKind::QuickFix, quick_fixes),
    (ActionKind::Rewrite, crate::proposals::actions),
    (ActionKind::FixAll, fix_all),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    Rewrite,
    FixAll,
}

#[derive(Debug, PartialEq)]
pub struct Action {
    pub title: String,
    pub edits: Vec<TextEdit>,
    pub mends: Option<Finding>,
    /// Whether an editor may apply it without showing the others.
    pub preferred: bool,
}

impl Snapshot {
    pub fn actions(&self, kind: ActionKind, span: Span) -> Vec<Action> {
        let mut actions = Vec::new();
        SOURCES
            .iter()
            .filter(|(its, _)| *its == kind)
            .for_each(|(_, source)| source(self, span, &mut actions));
        actions
    }
}

/// For the findings anywhere on the lines of `span`, since the cursor is seldom on the very token.
fn quick_fixes(snapshot: &Snapshot, span: Span, actions: &mut Vec<Action>) {
    let lines = snapshot.text().lines();
    let span = lines.line_span(lines.line(span.start)).cover(lines.line_span(lines.line(span.end)));
    let is_near = |found: Span| found.start <= span.end && span.start <= found.end;
    for finding in snapshot.findings().into_iter().filter(|finding| is_near(finding.diagnostic.span)) {
        actions.extend(finding.diagnostic.fixes.iter().map(|fix| Action {
            title: fix.title.clone(),
            edits: fix.edits.clone(),
            mends: Some(finding.clone()),
            preferred: fix.certain,
        }));
    }
}

fn fix_all(snapshot: &Snapshot, _: Span, actions: &mut Vec<Action>) {
    let edits = certain_fixes(&snapshot.findings());
    if !edits.is_empty() {
        let title = "Apply all unambiguous fixes in the file".into();
        actions.push(Action { title, edits, mends: None, preferred: false });
    }
}

/// The fixes that need no choice. An error that a test expects is left as it is.
pub(crate) fn certain_fixes(findings: &[Finding]) -> Vec<TextEdit> {
    let unexpected = findings.iter().filter(|finding| !finding.expected);
    disjoint_edits(unexpected.filter_map(|finding| finding.diagnostic.fixes.iter().find(|fix| fix.certain)))
}

/// The edits of each fix that touches no earlier one.
pub(crate) fn disjoint_edits<'a>(fixes: impl Iterator<Item = &'a Fix>) -> Vec<TextEdit> {
    let mut taken = BTreeSet::<Span>::new();
    let mut edits = Vec::new();
    for fix in fixes {
        let touches = |edit: &TextEdit| {
            let before = taken.range(..=Span { start: edit.span.end, end: u32::MAX }).next_back();
            before.is_some_and(|other| other.end >= edit.span.start)
        };
        if !fix.edits.iter().any(touches) {
            taken.extend(fix.edits.iter().map(|edit| edit.span));
            edits.extend_from_slice(&fix.edits);
        }
    }
    edits
}
