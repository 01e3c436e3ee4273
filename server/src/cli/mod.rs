//! The command line. A command is a variant here and a module with its `Arguments` and `run`.

mod cfg;
mod check;
mod conformance;
mod dump;
mod explain;
mod facts;
mod fix;
mod functions;
mod inputs;
mod report;
mod target;
mod terminal;

use std::io::Write;
use std::panic;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser, Subcommand};

/// The exit status when there is something to mend.
const FINDINGS: u8 = 1;
/// The exit status when the command could not do its job.
const TROUBLE: u8 = 2;

/// A language server and checker for LLVM Machine IR. With no command it is the server.
#[derive(Parser)]
#[command(name = "mir-lsp", version = version())]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Serve on standard input and output, as with no command
    #[arg(long, global = true, hide = true)]
    stdio: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run the language server on standard input and output
    Serve,
    /// Report what llc would refuse, and likely mistakes
    Check(check::Arguments),
    /// List a file with what is known of each value
    Facts(facts::Arguments),
    /// Rewrite files with a pass; prints a diff unless told otherwise
    Fix(fix::Arguments),
    /// Print each function's control-flow graph for Graphviz
    Cfg(cfg::Arguments),
    /// Read the output of -print-after-all and its kin
    Dump(dump::Arguments),
    /// List the known back ends, or import those of your own LLVM
    #[command(subcommand)]
    Target(target::Arguments),
    /// Explain a diagnostic code, or list them all
    Explain(explain::Arguments),
    /// Compare `check` with an llc on a tree of tests
    Conformance(conformance::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run() -> ExitCode {
    let command = Arguments::parse().command.unwrap_or(Command::Serve);
    let outcome = panic::catch_unwind(|| dispatch(command));
    outcome.unwrap_or_else(|_| Err(anyhow!("stopped by the fault of its own above"))).unwrap_or_else(
        |error| {
            terminal::complain(&error);
            ExitCode::from(TROUBLE)
        },
    )
}

fn status(errors: &[anyhow::Error], has_findings: bool) -> ExitCode {
    match errors {
        [] if has_findings => FINDINGS.into(),
        [] => ExitCode::SUCCESS,
        _ => TROUBLE.into(),
    }
}

fn version() -> String {
    let releases = mir_target::Release::MAJORS.map(|major| major.to_string());
    format!("{} (LLVM {})", env!("CARGO_PKG_VERSION"), releases.join(", "))
}

fn dispatch(command: Command) -> Result<ExitCode> {
    match command {
        Command::Serve => crate::lsp::serve(),
        Command::Check(arguments) => check::run(arguments),
        Command::Facts(arguments) => facts::run(arguments),
        Command::Fix(arguments) => fix::run(arguments),
        Command::Cfg(arguments) => cfg::run(arguments),
        Command::Dump(arguments) => dump::run(arguments),
        Command::Target(arguments) => target::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Conformance(arguments) => conformance::run(arguments),
        Command::Completions { shell } => completions(shell),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "mir-lsp", &mut script);
    terminal::print(|out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
