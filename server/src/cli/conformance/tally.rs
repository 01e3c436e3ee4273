//! Counts where mir-lsp and llc agree, and lists where they do not.

use std::io::{self, Write};

use super::verdict::Verdict;
use crate::cli::terminal::{Output, inert, printable};

pub struct Case {
    pub name: String,
    pub verdict: Verdict,
    /// Ours, each with its line.
    pub errors: Vec<(u32, String)>,
    pub slipped_line: Option<u32>,
}

#[derive(Default)]
pub struct Tally {
    valid: Share,
    parser: Share,
    placed: Share,
    verifier: Share,
    unjudged: usize,
    disagreements: Vec<String>,
}

#[derive(Default)]
struct Share {
    agreed: usize,
    total: usize,
}

impl Tally {
    pub fn add(&mut self, Case { name, verdict, errors, slipped_line }: Case) {
        let mut count = |share: &mut Share, disagreement: Option<String>| {
            share.total += 1;
            share.agreed += usize::from(disagreement.is_none());
            self.disagreements.extend(disagreement.map(|what| format!("{name}: {what}")));
        };
        let missed = |message: &str| errors.is_empty().then(|| format!("missed: {message}"));
        match verdict {
            Verdict::Unjudged => self.unjudged += 1,
            Verdict::Loads => {
                let first =
                    errors.first().map(|(line, message)| format!("false error on line {line}: {message}"));
                count(&mut self.valid, first);
            }
            Verdict::Verifier { message } => count(&mut self.verifier, missed(&message)),
            Verdict::Parser { line, message } => {
                count(&mut self.parser, missed(&message));
                if let Some(line) = line.filter(|_| !errors.is_empty()) {
                    let is_placed =
                        errors.iter().any(|&(ours, _)| ours == line || Some(ours) == slipped_line);
                    count(&mut self.placed, (!is_placed).then(|| format!("not on line {line}: {message}")));
                }
            }
        }
    }

    pub fn has_disagreement(&self) -> bool {
        !self.disagreements.is_empty()
    }

    pub fn write(&self, out: &mut Output) -> io::Result<()> {
        self.disagreements.iter().try_for_each(|line| writeln!(out, "{}", inert(&printable(line))))?;
        let rows = [
            ("valid files with no error", &self.valid),
            ("parser errors caught", &self.parser),
            ("parser errors on their line", &self.placed),
            ("verifier errors caught", &self.verifier),
        ];
        for (label, &Share { agreed, total }) in rows.into_iter().filter(|(_, share)| share.total > 0) {
            writeln!(
                out,
                "{label:28} {agreed:5} of {total:5}  {:6.2}%",
                100.0 * agreed as f64 / total as f64
            )?;
        }
        writeln!(out, "{:28} {:5}", "without a verdict from llc", self.unjudged)
    }
}
