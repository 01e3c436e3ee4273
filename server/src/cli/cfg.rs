//! `mir-lsp cfg`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Error, Result, bail};
use mir_ide::batch::File;
use mir_ide::graph::Detail;

use super::inputs::TargetFlags;
use super::terminal;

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
    /// Show every instruction, not only the terminators
    #[arg(long)]
    instructions: bool,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let input = arguments.target.input(&arguments.file)?;
    let text = input.read()?;
    let detail = if arguments.instructions { Detail::Instructions } else { Detail::Terminators };
    let file = File::or_dump(&text, &input.settings, arguments.section).map_err(Error::msg)?;
    let graphs = file.graphs(arguments.function.as_deref(), detail);
    match arguments.function {
        _ if !graphs.is_empty() => {}
        Some(name) => bail!("{}: no function is named `{name}`", input.name()),
        None => bail!("{}: no machine function in this file", input.name()),
    }
    terminal::print(|out| graphs.iter().try_for_each(|graph| out.write_all(graph.dot().as_bytes())))?;
    Ok(ExitCode::SUCCESS)
}
