//! One SARIF 2.1.0 log for the whole run.

use std::io;
use std::path::Path;

use mir_ide::Finding;
use mir_syntax::{Code, Fix, Severity, Span};
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use super::{Place, Report};
use crate::cli::terminal::{self, Output};

pub fn write<'a>(
    out: &mut Output,
    findings: impl Iterator<Item = (&'a Report, &'a Finding)>,
) -> io::Result<()> {
    let driver = json!({
        "name": "mir-lsp",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": mir_ide::codes::all().map(rule).collect::<Value>(),
    });
    let results: Value = findings.map(|(report, finding)| result(report, finding)).collect();
    let run = json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results});
    terminal::json_line(out, &json!({"version": "2.1.0", "runs": [run]}))
}

fn rule(code: &Code) -> Value {
    json!({
        "id": code.name,
        "shortDescription": message(&code.summary()),
        "help": {"text": code.text(), "markdown": code.text()},
        "defaultConfiguration": {"level": level(code.severity)},
    })
}

fn result(report: &Report, finding: &Finding) -> Value {
    let found = &finding.diagnostic;
    let mut location = json!({"physicalLocation": physical_location(report, found.span)});
    if let Some(function) = &finding.function {
        location["logicalLocations"] = json!([{"name": **function, "kind": "function"}]);
    }
    let related = found.related.iter().enumerate().map(|(id, (span, text))| {
        json!({"id": id, "physicalLocation": physical_location(report, *span), "message": message(text)})
    });
    let expected = json!({"kind": "inSource", "justification": "The test is meant to fail."});
    json!({
        "ruleId": found.code.name,
        // Not every reader honours suppressions.
        "level": if finding.expected { "note" } else { level(finding.severity) },
        "message": message(&found.message),
        "locations": [location],
        "relatedLocations": related.collect::<Value>(),
        "fixes": found.fixes.iter().map(|offered| fix(report, offered)).collect::<Value>(),
        "suppressions": Value::from_iter(finding.expected.then_some(expected)),
    })
}

fn fix(report: &Report, fix: &Fix) -> Value {
    let replacements: Value = fix
        .edits
        .iter()
        .map(|edit| json!({"deletedRegion": region(report, edit.span), "insertedContent": {"text": edit.text}}))
        .collect();
    let change = json!({"artifactLocation": artifact(report), "replacements": replacements});
    json!({"description": message(&fix.title), "artifactChanges": [change]})
}

fn physical_location(report: &Report, span: Span) -> Value {
    json!({"artifactLocation": artifact(report), "region": region(report, span)})
}

fn region(report: &Report, span: Span) -> Value {
    let Place { line, column, end_line, end_column } = report.place(span);
    json!({"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column})
}

/// A relative path stays relative, which is how code scanning finds it in a repository.
fn artifact(report: &Report) -> Value {
    let path = Path::new(&report.name);
    let uri = Url::from_file_path(path).map(String::from).unwrap_or_else(|()| {
        let segments = path.iter().filter(|segment| *segment != ".").map(|segment| {
            percent_encoding::percent_encode(segment.as_encoded_bytes(), RESERVED).to_string()
        });
        segments.collect::<Vec<_>>().join("/")
    });
    json!({"uri": uri})
}

const RESERVED: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Square brackets would make a link of the user's text, and braces a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}
