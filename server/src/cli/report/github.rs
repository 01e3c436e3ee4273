//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use mir_ide::Finding;
use mir_syntax::Severity;

use super::{Place, Report};
use crate::cli::terminal::{Output, printable};

pub fn write(out: &mut Output, report: &Report, finding: &Finding) -> io::Result<()> {
    let level = match finding.severity {
        _ if finding.expected => return Ok(()),
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    let found = &finding.diagnostic;
    let Place { line, column, end_line, end_column } = report.place(found.span);
    let file = escape(report.name.trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C");
    write!(out, "::{level} file={file},line={line},endLine={end_line}")?;
    // GitHub takes columns only within one line.
    if line == end_line {
        write!(out, ",col={column},endColumn={end_column}")?;
    }
    writeln!(out, ",title={}::{}", found.code.name, escape(&found.message))
}

fn escape(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
