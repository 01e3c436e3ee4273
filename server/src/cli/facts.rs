//! `mir-lsp facts`.

use std::process::ExitCode;

use anyhow::Result;
use mir_ide::facts::{self, PerFunction};

use super::TROUBLE;
use super::functions::Functions;
use super::inputs::{Input, TargetFlags};
use super::terminal::{self, Format};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    functions: Functions,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let input = arguments.target.input(&arguments.functions.file)?;
    let text = input.read()?;
    let file = arguments.functions.read(&text, &input)?;
    let function = arguments.functions.function.as_deref();
    match arguments.format {
        Format::Human => {
            let listings = facts::listing(&file, function);
            terminal::print_file(&listings.results.join("\n"))?;
            finish(&listings, &arguments.functions, &input)
        }
        Format::Json => {
            let rows = facts::data(&file, function);
            terminal::print(|out| rows.results.iter().try_for_each(|row| terminal::json_line(out, row)))?;
            finish(&rows, &arguments.functions, &input)
        }
    }
}

fn finish<T>(all: &PerFunction<T>, functions: &Functions, input: &Input) -> Result<ExitCode> {
    for message in all.notes.iter().chain(&all.faults) {
        terminal::note(&format!("mir-lsp: {}: {message}", input.name()));
    }
    functions.ensure_some(all.results.len() + all.faults.len(), input)?;
    Ok(if all.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(TROUBLE) })
}
