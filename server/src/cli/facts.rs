//! `mir-lsp facts`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Error, Result, ensure};
use mir_ide::batch::File;
use mir_ide::facts::{self, PerFunction};

use super::inputs::TargetFlags;
use super::{TROUBLE, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, or - for standard input
    file: PathBuf,
    /// Only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Only this section of a pass dump, as `dump list` numbers them
    #[arg(long, value_name = "N")]
    section: Option<usize>,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The listing, with the facts as comments
    Human,
    /// One object for each function
    Json,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let input = arguments.target.input(&arguments.file)?;
    let text = input.read()?;
    let file = File::or_dump(&text, &input.settings, arguments.section).map_err(Error::msg)?;
    let function = arguments.function.as_deref();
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
    let named = function.map_or(String::new(), |name| format!(" named {name}"));
    ensure!(found + faults.len() > 0, "{} has no machine function{named}", input.name());
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(TROUBLE) })
}

fn separate<T>(results: PerFunction<T>) -> (Vec<T>, Vec<String>) {
    let faults = results.iter().filter_map(|result| result.as_ref().err().cloned()).collect();
    (results.into_iter().flatten().collect(), faults)
}
