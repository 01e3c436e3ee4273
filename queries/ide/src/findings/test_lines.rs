//! Warnings about RUN and CHECK lines.

use mir_syntax::Diagnostic;
use mir_syntax::run::RunLine;
use rustc_hash::FxHashSet;

use crate::outline::Part;
use crate::report::{Report, TargetSet};
use crate::{Summary, codes};

/// A plain slip has its own error, so this speaks only where the failure looks intended.
pub(super) fn runs_that_cannot_load(
    parts: &[Part],
    summary: &Summary,
    refused: TargetSet,
) -> Vec<Diagnostic> {
    let runs: Vec<_> = runs(parts).collect();
    let is_refused = |index: usize| refused >> index & 1 == 1;
    let others_differ =
        runs.iter().any(|(_, run)| run.expects_failure) || !(0..summary.targets.len()).all(is_refused);
    let failing =
        summary.targets.iter().enumerate().filter(|(index, it)| is_refused(*index) && !it.expects_failure);
    let lines = failing.flat_map(|(_, choice)| &choice.runs).map(|&position| runs[position]);
    lines
        .filter(|(part, run)| !run.expects_failure && (others_differ || part.text[run.span].contains("2>&1")))
        .map(|(part, run)| {
            let message = "this RUN line expects llc to succeed, but llc cannot load the file";
            Diagnostic::new(&codes::RUN_CANNOT_LOAD, run.span.shifted(part.start), message)
        })
        .collect()
}

pub(super) fn unused_prefixes(parts: &[Part], reports: &[&Report]) -> Vec<Diagnostic> {
    let mut seen: FxHashSet<&str> =
        runs(parts).flat_map(|(_, run)| &run.prefixes).map(|it| &*it.text).collect();
    // Without FileCheck in sight, or with prefixes that lit fills in, there is no telling.
    if seen.is_empty() || seen.iter().any(|prefix| prefix.contains('%')) {
        return Vec::new();
    }
    // A tool that runs FileCheck itself is given the prefix in some other way.
    let is_gap = |letter: char| !letter.is_alphanumeric() && !matches!(letter, '-' | '_');
    seen.extend(runs(parts).flat_map(|(part, run)| part.text[run.span].split(is_gap)));
    let mut diagnostics = Vec::new();
    for (part, report) in parts.iter().zip(reports) {
        for &span in report.prefixes.iter().filter(|&&span| seen.insert(&part.text[span])) {
            let message =
                format!("no RUN line uses the prefix `{}`, so these lines check nothing", &part.text[span]);
            diagnostics.push(Diagnostic::new(&codes::UNUSED_CHECK_PREFIX, span.shifted(part.start), message));
        }
    }
    diagnostics
}

fn runs<'a>(parts: &'a [Part]) -> impl Iterator<Item = (&'a Part<'a>, &'a RunLine)> {
    parts.iter().flat_map(|part| part.outline.runs.iter().map(move |run| (part, run)))
}
