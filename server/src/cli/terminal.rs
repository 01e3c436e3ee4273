//! Output that a file's text or name cannot turn against the terminal.

use std::borrow::Cow;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish};
use rayon::prelude::*;
use serde::Serialize;

pub type Output = BufWriter<StdoutLock<'static>>;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    /// One object on each line
    Json,
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no error.
pub fn print(write: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write the output"),
    }
}

/// Writes the text of a file: as it is, unless to a terminal.
pub fn print_file(text: &str) -> Result<()> {
    print_styled(text, |_| Style::new())
}

pub fn print_diff(diff: &str) -> Result<()> {
    let has_colour = has_colour();
    print_styled(diff, |line| match line.as_bytes()[0] {
        b'+' if has_colour => AnsiColor::Green.on_default(),
        b'-' if has_colour => AnsiColor::Red.on_default(),
        b'@' if has_colour => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    })
}

fn print_styled(text: &str, style_of: impl Fn(&str) -> Style) -> Result<()> {
    let is_terminal = io::stdout().is_terminal();
    print(|out| {
        text.split_inclusive('\n').try_for_each(|line| {
            let (style, content) = (style_of(line), line.trim_end_matches(['\r', '\n']));
            let shown = if is_terminal { printable(content) } else { content.into() };
            write!(out, "{style}{shown}{style:#}{}", &line[content.len()..])
        })
    })
}

/// Writes a line to standard error.
pub fn note(line: &str) {
    // There is nowhere left to report that this failed.
    let _ = writeln!(io::stderr(), "{}", inert(&printable(line)));
}

pub fn complain(error: &anyhow::Error) {
    note(&format!("mir-lsp: {error:#}"));
}

/// Whether to colour standard output: on a terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` say otherwise.
pub fn has_colour() -> bool {
    AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi
}

/// Does `work` for each job on all cores. If there are several, a terminal's standard error shows a bar.
pub fn with_progress<T: Sync, R: Send>(jobs: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let bar = if jobs.len() > 1 { ProgressBar::new(jobs.len() as u64) } else { ProgressBar::hidden() };
    let bar = bar.with_finish(ProgressFinish::AndClear);
    jobs.par_iter().map(&work).inspect(|_| bar.inc(1)).collect()
}

/// `text` on one line, with its control characters spelt out.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape_controls(text, |control| control.escape_default().to_string())
}

/// GitHub Actions obeys a line of any output that starts with `::` or has `##[` anywhere. A space of no width
/// stops that and moves nothing.
pub fn inert(text: &str) -> String {
    let text = text.replace("##[", "##\u{200b}[");
    if text.trim_start().starts_with("::") { text.replacen("::", ":\u{200b}:", 1) } else { text }
}

/// Writes `value` as one line of JSON.
pub fn json_line(out: &mut Output, value: &impl Serialize) -> io::Result<()> {
    // JSON itself only asks for the controls below the space to be escaped.
    let mut json = serde_json::to_string(value)?;
    if json.contains("##[") {
        json = json.replace("##[", "##\\u005b");
    }
    writeln!(out, "{}", escape_controls(&json, |control| format!("\\u{:04x}", u32::from(control))))
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "2 files (1 excluded)".
pub fn count_files(number: usize, excluded: usize) -> String {
    count(number, "file") + &if excluded > 0 { format!(" ({excluded} excluded)") } else { String::new() }
}

fn escape_controls(text: &str, escape: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    text.chars().map(|letter| if is_control(letter) { escape(letter) } else { letter.to_string() }).collect()
}

/// Also the marks that reorder text.
fn is_control(letter: char) -> bool {
    letter != '\t' && letter.is_control()
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
