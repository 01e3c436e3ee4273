//! Findings with their source lines.

use std::collections::BTreeMap;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use mir_ide::Finding;
use mir_syntax::{Severity, Span};

use super::{Place, Report};
use crate::cli::terminal::{self, Output, printable};

/// In bytes. A longer line is only named, since it can have thousands of findings.
const LONGEST_EXCERPT: usize = 2000;

/// Errors that a test expects are only counted: a tree of tests has thousands.
pub fn write<'a>(
    out: &mut Output,
    findings: impl Iterator<Item = (&'a Report, &'a Finding)>,
) -> io::Result<()> {
    let renderer = if terminal::has_colour() { Renderer::styled() } else { Renderer::plain() };
    for (report, finding) in findings.filter(|(_, finding)| !finding.expected) {
        writeln!(out, "{}\n", terminal::inert(&renderer.render(&[group(report, finding)])))?;
    }
    Ok(())
}

fn group<'a>(report: &'a Report, finding: &'a Finding) -> Group<'a> {
    let found = &finding.diagnostic;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let fixes = found.fixes.iter().map(|fix| Level::HELP.message(printable(&fix.title)));
    level
        .primary_title(printable(&found.message))
        .id(found.code.name)
        .elements(excerpts(report, finding))
        .elements(fixes)
}

/// One excerpt for each line that is pointed at, the finding's own first.
fn excerpts<'a>(report: &'a Report, finding: &'a Finding) -> impl Iterator<Item = Element<'a>> {
    let found = &finding.diagnostic;
    let own_line = report.lines.line(found.span.start);
    let mut marks: BTreeMap<_, Vec<(Span, Option<&str>)>> = BTreeMap::new();
    let related = found.related.iter().map(|(span, message)| (*span, Some(message.as_str())));
    for mark in [(found.span, None)].into_iter().chain(related) {
        let line = report.lines.line(mark.0.start);
        marks.entry((line != own_line, line)).or_default().push(mark);
    }
    marks.into_iter().map(|((_, line), marks)| {
        let whole = report.lines.line_span(line);
        if whole.len() > LONGEST_EXCERPT {
            let Place { line, column, .. } = report.place(marks[0].0);
            return Origin::path(printable(&report.name))
                .line(line as usize)
                .char_column(column as usize)
                .into();
        }
        // The renderer spells out the other controls. This stand-in is as long as the ones it replaces.
        let source = report.lines.slice(whole).replace(|letter| ('\u{80}'..'\u{a0}').contains(&letter), "¿");
        let annotations = marks.into_iter().map(move |(span, label)| {
            let [start, end] =
                [span.start, span.end].map(|at| (at.clamp(whole.start, whole.end) - whole.start) as usize);
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            kind.span(start..end).label(label.map(printable))
        });
        Snippet::source(source)
            .path(printable(&report.name))
            .line_start(line as usize + 1)
            .annotations(annotations)
            .into()
    })
}
