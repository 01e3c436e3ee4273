//! Code actions.

use std::collections::BTreeSet;

use mir_syntax::{Fix, Span, TextEdit};

use crate::{Finding, Snapshot};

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
        // The cursor is seldom on the very token.
        let span = self.text().lines().whole_lines(span);
        match kind {
            ActionKind::QuickFix => quick_fixes(&self.findings(), span),
            ActionKind::Rewrite => crate::proposals::actions(self, span),
            ActionKind::FixAll => Vec::from_iter(fix_all(&self.findings())),
        }
    }
}

fn quick_fixes(findings: &[Finding], span: Span) -> Vec<Action> {
    let is_near = |found: Span| found.start <= span.end && span.start <= found.end;
    let near = findings.iter().filter(|finding| is_near(finding.diagnostic.span));
    let fixes = near.flat_map(|finding| finding.diagnostic.fixes.iter().map(move |fix| (finding, fix)));
    let action = |(finding, fix): (&Finding, &Fix)| Action {
        title: fix.title.clone(),
        edits: fix.edits.clone(),
        mends: Some(finding.clone()),
        preferred: fix.certain,
    };
    fixes.map(action).collect()
}

fn fix_all(findings: &[Finding]) -> Option<Action> {
    let (title, edits) = ("Apply all unambiguous fixes in the file".into(), certain_fixes(findings));
    (!edits.is_empty()).then_some(Action { title, edits, mends: None, preferred: false })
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
