//! One JSON object a line.

use std::io;

use mir_ide::Finding;
use serde::Serialize;

use super::{Place, Report};
use crate::cli::terminal::{self, Output};

#[derive(Serialize)]
struct Row<'a> {
    file: &'a str,
    #[serde(flatten)]
    place: Place,
    severity: &'a str,
    code: &'a str,
    message: &'a str,
    function: Option<&'a str>,
    expected: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Related<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixes: Vec<&'a str>,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    place: Place,
    message: &'a str,
}

pub fn write(out: &mut Output, report: &Report, finding: &Finding) -> io::Result<()> {
    let found = &finding.diagnostic;
    let row = Row {
        file: &report.name,
        place: report.place(found.span),
        severity: finding.severity.name(),
        code: found.code.name,
        message: &found.message,
        function: finding.function.as_deref(),
        expected: finding.expected,
        related: found
            .related
            .iter()
            .map(|(span, message)| Related { place: report.place(*span), message })
            .collect(),
        fixes: found.fixes.iter().map(|fix| fix.title.as_str()).collect(),
    };
    terminal::json_line(out, &row)
}
