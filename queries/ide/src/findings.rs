//! Puts the reports of a file's documents together, adds what only the whole file shows, and applies
//! the test's expectations, the silencing comments and the levels.

mod silence;
mod test_lines;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use mir_syntax::stream::{self, DocumentKind};
use mir_syntax::{Diagnostic, Severity, Span};
use rustc_hash::FxHashMap;

use crate::outline::Part;
use crate::report::{EVERY_TARGET, Report, TargetSet};
use crate::{Lines, Origin, Settings, Summary, codes, releases, targets};

/// A diagnostic as the user gets it. Its spans count from the start of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The code's own, unless a setting changes it.
    pub severity: Severity,
    pub function: Option<Arc<str>>,
    /// Whether this is an error of a test that means to fail.
    pub expected: bool,
}

impl Finding {
    /// For a fault of ours that no one function is to blame for.
    pub fn of_failure(cause: &str) -> Finding {
        let diagnostic = codes::failure(Span::default(), cause);
        Finding { diagnostic, severity: Severity::Error, function: None, expected: false }
    }
}

type Found = (Diagnostic, TargetSet);

/// In the order of the text.
pub(crate) fn assemble(
    parts: &[Part],
    reports: &[&Report],
    summary: &Summary,
    settings: &Settings,
) -> Vec<Finding> {
    let mut found: Vec<Found> = Vec::new();
    for (part, report) in parts.iter().zip(reports) {
        found.extend(
            report.diagnostics.iter().map(|(it, targets)| (it.clone().shifted(part.start), *targets)),
        );
    }
    name_lines(parts, found.iter_mut().map(|(diagnostic, _)| diagnostic));
    let whole_file = duplicate_functions(parts)
        .into_iter()
        .chain(target_note(parts, summary))
        .chain(releases::check_module(parts, summary));
    found.extend(whole_file.map(|diagnostic| (diagnostic, EVERY_TARGET)));
    found.sort_by_key(|(diagnostic, _)| diagnostic.span.start);
    silence::apply(parts, &mut found);

    let is_certain = |it: &Diagnostic| is_refusal(it) && !is_doubtful(it, parts, summary);
    let errors = found.iter().filter(|(diagnostic, _)| is_certain(diagnostic));
    let refused = errors.fold(0, |refused, (_, targets)| refused | targets);
    let first_doubtful = found.iter().find(|(diagnostic, _)| is_doubtful(diagnostic, parts, summary));
    let mut lints: Vec<Found> = (test_lines::runs_that_cannot_load(parts, summary, refused).into_iter())
        .chain(test_lines::unused_prefixes(parts, reports))
        .chain(first_doubtful.map(|(first, _)| releases::doubt_note(first, summary.release)))
        .map(|diagnostic| (diagnostic, EVERY_TARGET))
        .collect();
    lints.sort_by_key(|(diagnostic, _)| diagnostic.span.start);
    silence::apply(parts, &mut lints);
    found.extend(lints);
    found.sort_by_key(|(diagnostic, _)| diagnostic.span.start);
    found.into_iter().filter_map(|found| finding(found, parts, summary, settings)).collect()
}

/// The one finding, in place of all others, if the file is not MIR at all.
pub(crate) fn foreign(parts: &[Part], settings: &Settings) -> Option<Vec<Finding>> {
    if parts.iter().any(|part| part.outline.name.is_some() || part.outline.kind == DocumentKind::Module) {
        return None;
    }
    let diagnostic = stream::foreign(&parts.iter().map(|part| part.text).collect::<String>())?;
    let runs = || parts.iter().flat_map(|part| &part.outline.runs);
    let expected = runs().any(|run| run.expects_failure);
    let severity = settings.severity(diagnostic.code);
    Some(Vec::from_iter(severity.map(|severity| Finding { diagnostic, severity, function: None, expected })))
}

fn finding(
    (mut diagnostic, set): Found,
    parts: &[Part],
    summary: &Summary,
    settings: &Settings,
) -> Option<Finding> {
    let mut severity = settings.severity(diagnostic.code)?;
    if is_doubtful(&diagnostic, parts, summary) {
        if !settings.levels.contains_key(diagnostic.code.name) {
            severity = Severity::Warning;
        }
        diagnostic.fixes.iter_mut().for_each(|fix| fix.certain = false);
    }
    let all = &summary.targets;
    let affected: Vec<_> =
        (0..all.len()).filter(|index| set >> index & 1 == 1).map(|index| &all[index]).collect();
    if affected.len() < all.len() && diagnostic.code.severity != Severity::Hint {
        let names: Vec<_> =
            affected.iter().map(|choice| format!("`{}`", targets::describe(choice, all))).collect();
        diagnostic.message += &format!(" (only with {})", names.join(" and "));
        diagnostic.fixes.iter_mut().for_each(|fix| fix.certain = false);
    }
    let expected = is_refusal(&diagnostic) && affected.iter().all(|choice| choice.expects_failure);
    let function = part_at(parts, diagnostic.span.start).outline.name.as_ref().map(|(name, _)| name.clone());
    Some(Finding { diagnostic, severity, function, expected })
}

/// Whether llc refuses a file for this.
fn is_refusal(diagnostic: &Diagnostic) -> bool {
    diagnostic.code.severity == Severity::Error && diagnostic.code != &codes::INTERNAL_ERROR
}

fn is_doubtful(diagnostic: &Diagnostic, parts: &[Part], summary: &Summary) -> bool {
    let (Span { start, end }, part) = (diagnostic.span, part_at(parts, diagnostic.span.start));
    let written = part.text.get((start - part.start) as usize..(end - part.start) as usize);
    releases::is_doubtful(diagnostic, written.unwrap_or_default(), summary.release)
}

fn part_at<'a>(parts: &[Part<'a>], offset: u32) -> Part<'a> {
    parts[parts.partition_point(|part| part.start <= offset) - 1]
}

pub(crate) fn function_names<'a>(
    parts: impl Iterator<Item = Part<'a>>,
) -> impl Iterator<Item = (&'a str, Span)> {
    parts
        .filter_map(|part| part.outline.name.as_ref().map(|(name, span)| (&**name, span.shifted(part.start))))
}

fn duplicate_functions(parts: &[Part]) -> Vec<Diagnostic> {
    let mut first = FxHashMap::with_capacity_and_hasher(parts.len(), Default::default());
    let duplicate = |(name, span)| match first.entry(name) {
        Entry::Vacant(entry) => {
            entry.insert(span);
            None
        }
        Entry::Occupied(entry) => {
            let message = format!("the function `{name}` is defined twice");
            Some(
                Diagnostic::new(&codes::DUPLICATE_FUNCTION, span, message)
                    .related(*entry.get(), "first defined here"),
            )
        }
    };
    function_names(parts.iter().copied()).filter_map(duplicate).collect()
}

fn target_note(parts: &[Part], summary: &Summary) -> Option<Diagnostic> {
    let (_, span) = function_names(parts.iter().copied()).next()?;
    summary.targets.iter().find_map(|choice| {
        let triple = &choice.target.triple;
        let (code, message) = match (choice.origin, summary.release.backend_for(triple)) {
            (Origin::Inferred, Some(backend)) => {
                let message = format!("the file names no target; its opcodes look like {}'s", backend.name());
                (&codes::INFERRED_TARGET, message)
            }
            (_, Some(_)) => return None,
            // A RUN line without a triple is how a test says that any target will do.
            (Origin::Nowhere, None) if !choice.runs.is_empty() => return None,
            (Origin::Nowhere, None) => (&codes::UNKNOWN_TARGET, "the file names no target".into()),
            (_, None) => {
                let message =
                    format!("no back end of LLVM {} takes the triple `{triple}`", summary.release.major());
                (&codes::UNKNOWN_TARGET, message)
            }
        };
        Some(Diagnostic::new(code, span, message))
    })
}

/// Ends each refusal that has a cause with the cause's line, which a function by itself does not know.
fn name_lines<'a>(parts: &[Part], diagnostics: impl Iterator<Item = &'a mut Diagnostic>) {
    let mut lines = None;
    for refusal in diagnostics.filter(|found| {
        [&mir_rewrite::codes::NEAR_MISS, &mir_rewrite::codes::UNSAFE_REWRITE].contains(&found.code)
    }) {
        if let Some((cause, _)) = refusal.related.first() {
            let lines = lines
                .get_or_insert_with(|| Lines::new(&parts.iter().map(|part| part.text).collect::<String>()));
            refusal.message += &format!(" on line {}", lines.line(cause.start) + 1);
        }
    }
}
