//! `mir-lsp cfg`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use mir_ide::graph::Detail;

use super::functions::Functions;
use super::inputs::TargetFlags;
use super::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    functions: Functions,
    /// Show every instruction, not only the terminators
    #[arg(long)]
    instructions: bool,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let input = arguments.target.input(&arguments.functions.file)?;
    let text = input.read()?;
    let detail = if arguments.instructions { Detail::Instructions } else { Detail::Terminators };
    let file = arguments.functions.read(&text, &input)?;
    let graphs = file.graphs(arguments.functions.function.as_deref(), detail);
    arguments.functions.ensure_some(graphs.len(), &input)?;
    terminal::print(|out| graphs.iter().try_for_each(|graph| out.write_all(graph.dot().as_bytes())))?;
    Ok(ExitCode::SUCCESS)
}
