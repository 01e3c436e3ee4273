//! `mir-lsp check`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use mir_ide::{Finding, Lines};
use mir_syntax::Severity;

use super::inputs::{Input, TargetFlags};
use super::report::{self, Format, Report};
use super::status;
use super::terminal::{self, count, count_files};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Also report this pass's proposals and warnings
    #[arg(long = "pass", value_name = "NAME", value_delimiter = ',')]
    passes: Vec<String>,
    /// Exit with status 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let inputs = arguments.target.inputs(&arguments.paths, &arguments.passes)?;
    let outcomes = terminal::with_progress(&inputs.files, check);

    let checked = outcomes.iter().filter(|outcome| outcome.is_ok()).count();
    let (mut reports, mut errors) = (Vec::new(), inputs.errors);
    for outcome in outcomes {
        outcome.map_or_else(|error| errors.push(error), |report| reports.extend(report));
    }
    terminal::print(|out| report::write(out, arguments.format, &reports))?;
    errors.iter().for_each(terminal::complain);

    let findings: Vec<&Finding> = reports.iter().flat_map(|report| &report.findings).collect();
    if matches!(arguments.format, Format::Human | Format::Github) {
        terminal::note(&summary(checked, inputs.excluded, &findings));
    }
    let mildest_failure = if arguments.deny_warnings { Severity::Warning } else { Severity::Error };
    Ok(status(
        &errors,
        findings.iter().any(|finding| !finding.expected && finding.severity <= mildest_failure),
    ))
}

fn check(input: &Input) -> Result<Option<Report>> {
    let text = input.read()?;
    let findings = mir_ide::batch::check(&text, &input.settings);
    Ok((!findings.is_empty()).then(|| Report { name: input.name(), lines: Lines::new(&text), findings }))
}

fn summary(checked: usize, excluded: usize, findings: &[&Finding]) -> String {
    let number =
        |severity| findings.iter().filter(|found| !found.expected && found.severity == severity).count();
    let counts = [
        (number(Severity::Error), "error"),
        (number(Severity::Warning), "warning"),
        (number(Severity::Hint), "hint"),
        (findings.iter().filter(|finding| finding.expected).count(), "expected error"),
    ];
    let parts: Vec<_> =
        counts.iter().filter(|(number, _)| *number > 0).map(|&(n, noun)| count(n, noun)).collect();
    let found = if parts.is_empty() { "no findings".into() } else { parts.join(", ") };
    format!("Checked {}: {found}.", count_files(checked, excluded))
}
