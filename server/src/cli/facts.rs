//! `mir-lsp facts`.

use std::process::ExitCode;

use anyhow::Result;
use mir_ide::facts::{self, PerFunction};

use super::TROUBLE;
use super::functions::Functions;
use super::inputs::TargetFlags;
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
    let (found, faults) = match arguments.format {
        Format::Human => {
            let (listings, faults) = separate(facts::listing(&file, function));
            terminal::print_file(&listings.join("\n"))?;
            (listings.len(), faults)
        }
        Format::Json => {
            let (rows, faults) = separate(facts::data(&file, function));
            terminal::print(|out| rows.iter().try_for_each(|row| terminal::json_line(out, row)))?;
            (rows.len(), faults)
        }
    };
    faults.iter().for_each(|fault| terminal::note(&format!("mir-lsp: {}: {fault}", input.name())));
    arguments.functions.ensure_some(found + faults.len(), &input)?;
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(TROUBLE) })
}

fn separate<T>(results: PerFunction<T>) -> (Vec<T>, Vec<String>) {
    let faults = results.iter().filter_map(|result| result.as_ref().err().cloned()).collect();
    (results.into_iter().flatten().collect(), faults)
}
