//! What llc says when it only loads and verifies a file.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;

use crate::tools::Tools;

const FILE: &str = "input.mir";

#[derive(PartialEq)]
pub enum Verdict {
    Loads,
    Parser {
        line: Option<u32>,
        message: String,
    },
    Verifier {
        message: String,
    },
    /// No RUN line gives llc the file, or llc crashes or hangs on it.
    Unjudged,
}

pub struct Judge {
    llc: PathBuf,
    runtime: Runtime,
}

impl Judge {
    pub fn new(llc: &Path) -> Result<Judge> {
        // It runs in another folder, but a bare name is still looked up on PATH.
        let llc = if llc.components().count() > 1 { std::path::absolute(llc)? } else { llc.to_owned() };
        Ok(Judge { llc, runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()? })
    }

    pub fn version(&self) -> Result<String> {
        let output = self.runtime.block_on(Tools::default().run(&self.llc, ["--version"], Path::new(".")))?;
        let after = output.printed.split_once("LLVM version ").map(|(_, after)| after);
        let version = after.and_then(|after| after.split_whitespace().next());
        Ok(version.with_context(|| format!("{} names no LLVM version", self.llc.display()))?.to_owned())
    }

    /// The first refusal among the `targets`, each given as llc's options.
    pub fn verdict(&self, text: &str, targets: &[Vec<String>]) -> Result<Verdict> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(FILE), text)?;
        for options in targets {
            let arguments =
                options.iter().map(String::as_str).chain(["-run-pass=none", "-o", "loaded.mir", FILE]);
            match self.runtime.block_on(Tools::default().finish(&self.llc, arguments, folder.path()))? {
                Some(output) if output.status.success() => {}
                Some(output) => return Ok(refusal(&output)),
                None => return Ok(Verdict::Unjudged),
            }
        }
        Ok(if targets.is_empty() { Verdict::Unjudged } else { Verdict::Loads })
    }
}

fn refusal(output: &Output) -> Verdict {
    let messages = String::from_utf8_lossy(&output.stderr);
    let verdict = messages.lines().find_map(|line| {
        if let Some(message) = line.strip_prefix("*** Bad machine code: ") {
            return Some(Verdict::Verifier { message: message.trim_end_matches(['*', ' ']).into() });
        }
        let line = line.strip_prefix("error: ").unwrap_or(line);
        let rest =
            [FILE, "YAML", "<unknown>"].iter().find_map(|file| line.strip_prefix(file)?.strip_prefix(':'))?;
        let (place, message) = rest.split_once(' ')?;
        let line = place.split(':').next()?.parse().ok().filter(|&line| line > 0);
        Some(Verdict::Parser { line, message: message.trim_start_matches("error: ").into() })
    });
    verdict.unwrap_or(Verdict::Unjudged)
}
