//! `update_mir_test_checks.py` hands a test's RUN lines to a shell, so it gets a copy in which they are
//! rewritten to be harmless.

use mir_syntax::lines::line_end;
use mir_syntax::run::{self, RunLine};
use mir_syntax::{TextEdit, apply_edits};

use super::options;

/// The script's options that a test may keep in its first line. Others can name a program.
const NOTED_OPTIONS: [&str; 4] =
    ["--version", "--print-fixed-stack", "--include-generated-funcs", "--function"];

pub struct CheckUpdate {
    /// What the script is to work on.
    pub copy: String,
    pub left_out: Vec<String>,
    run_lines: Vec<String>,
    has_crlf: bool,
}

impl CheckUpdate {
    pub fn new(text: &str) -> Result<CheckUpdate, String> {
        for (start, keyword) in text.match_indices("UTC_ARGS:") {
            let mut words = text[start + keyword.len()..line_end(text, start)].split_whitespace();
            if let Some(word) = words.find(|word| !NOTED_OPTIONS.contains(word) && !is_name(word)) {
                return Err(format!(
                    "the file asks the script for `{word}`; run the script yourself if you trust it"
                ));
            }
        }
        let runs = run::run_lines(text);
        let mut left_out = Vec::new();
        let commands: Vec<_> = runs.iter().map(|run| harmless_command(run, &mut left_out)).collect();
        if commands.iter().all(Option::is_none) {
            return Err("no RUN line pipes llc's output for this file into FileCheck".into());
        }
        let edits: Vec<_> = (runs.iter().zip(commands))
            .map(|(run, command)| {
                TextEdit::replace(run.span, format!("RUN: {}", command.as_deref().unwrap_or("true")))
            })
            .collect();
        let run_lines = runs.iter().map(|run| text[run.span].replace("\r\n", "\n")).collect();
        let copy = apply_edits(text, &edits).replace("\r\n", "\n");
        Ok(CheckUpdate { copy, left_out, run_lines, has_crlf: text.contains("\r\n") })
    }

    /// The script's result with the RUN lines and line ends of the original.
    pub fn restore(&self, updated: &str) -> Result<String, String> {
        let runs = run::run_lines(updated);
        if runs.len() != self.run_lines.len() {
            return Err("the script has added or removed RUN lines, so its result is not applied".into());
        }
        let edits: Vec<_> =
            runs.iter().zip(&self.run_lines).map(|(run, old)| TextEdit::replace(run.span, old)).collect();
        let restored = apply_edits(updated, &edits).replace("\r\n", "\n");
        Ok(if self.has_crlf { restored.replace('\n', "\r\n") } else { restored })
    }
}

fn harmless_command(run: &RunLine, left_out: &mut Vec<String>) -> Option<String> {
    let llc = run.llc.as_ref().filter(|llc| llc.reads_this_file && !run.expects_failure)?;
    let prefixes: Vec<_> = run.prefixes.iter().map(|prefix| &*prefix.text).collect();
    if prefixes.is_empty() || !prefixes.iter().all(|prefix| is_name(prefix)) {
        return None;
    }
    let (kept, dropped) = options::sift(&llc.options);
    left_out.extend(dropped);
    let quote = |option: String| {
        if option.contains([';', '<', '>', '(', ')']) { format!("'{option}'") } else { option }
    };
    let options: Vec<_> = kept.into_iter().map(quote).collect();
    Some(format!("llc {} -o - %s | FileCheck --check-prefixes={} %s", options.join(" "), prefixes.join(",")))
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphanumeric())
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
}
