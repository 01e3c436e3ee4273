//! `mir-lsp dump`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Error, Result, bail, ensure};
use mir_ide::Settings;
use mir_ide::dump::{Dump, Event, Section, is_dump};
use serde_json::json;

use super::inputs::TargetFlags;
use super::terminal::{self, Format, printable};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the sections of machine code, marking those that their pass changed
    List {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        filter: Filter,
        /// Leave out the sections that are as the one before
        #[arg(long)]
        changed: bool,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Show what each pass changed, ignoring slot indexes
    Diff {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        filter: Filter,
    },
    /// List the passes that made, changed and removed an instruction or a virtual register
    History {
        #[command(flatten)]
        input: Input,
        /// The line of the dump that holds the instruction
        #[arg(long, required_unless_present = "register", conflicts_with_all = ["register", "function"])]
        line: Option<u32>,
        /// A virtual register, such as %7
        #[arg(long)]
        register: Option<String>,
        /// The register's function, if the dump has several
        #[arg(long, value_name = "NAME")]
        function: Option<String>,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Print a section as a .mir test for the pass that ran next
    Extract {
        #[command(flatten)]
        input: Input,
        /// As `dump list` numbers them
        #[arg(long, value_name = "N")]
        section: usize,
    },
}

#[derive(clap::Args)]
struct Input {
    /// The dump, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(clap::Args)]
struct Filter {
    /// Only this section, as `dump list` numbers them
    #[arg(long, value_name = "N")]
    section: Option<usize>,
    /// Only this function's sections
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Only this pass's sections
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    match arguments.command {
        Command::List { input, filter, changed, format } => {
            let (dump, _) = input.read()?;
            let mut sections = filter.apply(&dump)?;
            sections.retain(|&section| !changed || dump.sections[section].is_changed);
            list(&dump, &sections, format)?;
        }
        Command::Diff { input, filter } => {
            let (dump, _) = input.read()?;
            diff(&dump, &filter.apply(&dump)?)?;
        }
        Command::History { input, line, register, function, format } => {
            let (dump, _) = input.read()?;
            let events = match register {
                Some(register) => register_history(&dump, function, &register)?,
                None => instruction_history(&dump, line.unwrap_or_default())?,
            };
            history(&dump, &events, format)?;
        }
        Command::Extract { input, section } => {
            let (dump, settings) = input.read()?;
            let position = dump.numbered(Some(section)).map_err(Error::msg)?.start;
            let extract = dump.extract(position, &settings).map_err(Error::msg)?;
            terminal::print_file(&extract.text)?;
            extract.notes.iter().for_each(|note| terminal::note(&format!("note: {note}")));
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Input {
    fn read(&self) -> Result<(Dump, Arc<Settings>)> {
        let input = self.target.input(&self.file)?;
        let text = input.read()?;
        ensure!(is_dump(&text), "{} holds no machine code as -print-after-all prints it", input.name());
        Ok((Dump::new(&text), input.settings))
    }
}

impl Filter {
    fn apply(&self, dump: &Dump) -> Result<Vec<usize>> {
        let range = dump.numbered(self.section).map_err(Error::msg)?;
        let matches = |&position: &usize| {
            let Section { function, banner, .. } = &dump.sections[position];
            self.function.as_deref().is_none_or(|name| name == &**function)
                && self.pass.as_deref().is_none_or(|name| name == banner.pass() || name == &*banner.title)
        };
        let sections: Vec<_> = range.filter(matches).collect();
        ensure!(!sections.is_empty(), "no section is of that function and pass; `dump list` shows them all");
        Ok(sections)
    }
}

fn list(dump: &Dump, sections: &[usize], format: Format) -> Result<()> {
    terminal::print(|out| {
        if matches!(format, Format::Human) {
            writeln!(out, "section      line  function: pass (* changed it)")?;
        }
        sections.iter().try_for_each(|&position| {
            let Section { function, banner, is_changed, is_whole, span, .. } = &dump.sections[position];
            let (number, line) = (position + 1, dump.lines.line(span.start) + 1);
            match format {
                Format::Json => terminal::json_line(
                    out,
                    &json!({
                        "section": number, "pass": banner.pass(), "title": banner.title, "function": function,
                        "line": line, "changed": is_changed, "before": banner.is_before, "whole": is_whole,
                    }),
                ),
                Format::Human => {
                    let mark = if *is_changed { '*' } else { ' ' };
                    let text = format!(
                        "{function}: {}{}",
                        dump.heading(position),
                        if *is_whole { "" } else { " (cut off)" }
                    );
                    writeln!(out, "{number:>6}{mark} {line:>9}  {}", printable(&text))
                }
            }
        })
    })
}

fn diff(dump: &Dump, sections: &[usize]) -> Result<()> {
    let name = |position: usize| {
        format!("{}, section {}, {}", dump.sections[position].function, position + 1, dump.heading(position))
    };
    if let [only] = *sections {
        match &dump.sections[only] {
            Section { is_whole: false, .. } => bail!("section {} breaks off before its end", only + 1),
            Section { previous: None, .. } => terminal::note("This is the function's first section."),
            Section { is_changed: false, .. } => terminal::note("This section is as the one before it."),
            _ => {}
        }
    }
    for &position in sections {
        if let Section { is_whole: true, is_changed: true, previous: Some(previous), .. } =
            dump.sections[position]
        {
            let names = [&*name(previous), &*name(position)];
            terminal::print_diff(&crate::diff::unified(&dump.code(previous), &dump.code(position), names))?;
        }
    }
    Ok(())
}

fn instruction_history(dump: &Dump, line: u32) -> Result<Vec<Event>> {
    let line = line.checked_sub(1).filter(|&line| line <= dump.lines.line(dump.lines.span().end));
    let events = line.and_then(|line| dump.instruction_history(dump.lines.line_span(line).start, &|| {}));
    events.context("that line holds no instruction of a whole section")
}

fn register_history(dump: &Dump, function: Option<String>, register: &str) -> Result<Vec<Event>> {
    let first = &dump.sections[0].function;
    let is_alone = dump.sections.iter().all(|section| section.function == *first);
    let function = function.or(is_alone.then(|| first.to_string()));
    let function = function.context("the dump has several functions; name one with --function")?;
    let register = format!("%{}", register.trim_start_matches('%'));
    let events = dump.register_history(&function, &register, &|| {});
    ensure!(!events.is_empty(), "no section of `{function}` defines `{register}`");
    Ok(events)
}

fn history(dump: &Dump, events: &[Event], format: Format) -> Result<()> {
    terminal::print(|out| {
        events.iter().try_for_each(|event| {
            let (section, line) = (event.section + 1, dump.lines.line(event.span.start) + 1);
            match format {
                Format::Json => terminal::json_line(
                    out,
                    &json!({
                        "event": event.kind.word(), "pass": dump.cause(event.section, ""), "section": section,
                        "line": line, "code": event.code,
                    }),
                ),
                Format::Human => {
                    writeln!(out, "{} (section {section}, line {line})", printable(&dump.describe(event)))?;
                    event.code.iter().try_for_each(|code| writeln!(out, "    {}", printable(code)))
                }
            }
        })
    })
}
