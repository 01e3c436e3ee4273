//! The formats of `check`, one module each.

mod github;
mod human;
mod json;
mod sarif;

use std::io;

use mir_ide::{Encoding, Finding, LineColumn, Lines};
use mir_syntax::Span;
use serde::Serialize;

use super::terminal::Output;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Source excerpts
    Human,
    /// One JSON object a line
    Json,
    /// GitHub Actions annotations
    Github,
    /// SARIF 2.1.0
    Sarif,
}

/// The findings of one file.
pub struct Report {
    pub name: String,
    pub lines: Lines,
    pub findings: Vec<Finding>,
}

/// Lines and columns count from 1, columns in characters. The end is just past the last one.
#[derive(Serialize)]
struct Place {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

pub fn write(out: &mut Output, format: Format, reports: &[Report]) -> io::Result<()> {
    let mut findings =
        reports.iter().flat_map(|report| report.findings.iter().map(move |found| (report, found)));
    match format {
        Format::Human => human::write(out, findings),
        Format::Json => findings.try_for_each(|(report, finding)| json::write(out, report, finding)),
        Format::Github => findings.try_for_each(|(report, finding)| github::write(out, report, finding)),
        Format::Sarif => sarif::write(out, findings),
    }
}

impl Report {
    fn place(&self, span: Span) -> Place {
        let [start, end]: [LineColumn; 2] =
            [span.start, span.end].map(|offset| self.lines.line_column(offset, Encoding::Characters));
        Place {
            line: start.line + 1,
            column: start.column + 1,
            end_line: end.line + 1,
            end_column: end.column + 1,
        }
    }
}
