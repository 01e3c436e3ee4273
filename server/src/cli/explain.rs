//! `mir-lsp explain`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use mir_ide::codes;

use super::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// A code, as `check` prints it in brackets
    code: Option<String>,
    /// Print every code with its explanation, as the manual has them
    #[arg(long, conflicts_with = "code")]
    markdown: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut all: Vec<_> = codes::all().collect();
    all.sort_by_key(|code| (code.severity, code.name));
    let text = if let Some(name) = arguments.code {
        let code = codes::named(&name).map_err(anyhow::Error::msg)?;
        format!("{} ({})\n\n{}\n", code.name, code.severity.name(), code.text())
    } else if arguments.markdown {
        let entries = all
            .iter()
            .map(|code| format!("\n## `{}` ({})\n\n{}\n", code.name, code.severity.name(), code.text()));
        format!(
            "# Diagnostic codes\n\nWritten by `mir-lsp explain --markdown`.\n{}",
            entries.collect::<String>()
        )
    } else {
        let width = all.iter().map(|code| code.name.len()).max().unwrap_or(0);
        all.iter()
            .map(|code| format!("{:width$}  {:7}  {}\n", code.name, code.severity.name(), code.summary()))
            .collect()
    };
    terminal::print(|out| out.write_all(text.as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}
