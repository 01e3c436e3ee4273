//! From the paths on the command line to texts and their settings.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use mir_ide::{LARGEST_FILE, Settings, TooLarge};
use serde_json::json;

use crate::config::Resolver;
use crate::walk;

const STANDARD_INPUT: &str = "-";

/// The flags of every command that reads MIR.
#[derive(Default, clap::Args)]
#[command(next_help_heading = "Target")]
pub struct TargetFlags {
    /// The target triple, instead of the file's own
    #[arg(long)]
    triple: Option<String>,
    /// The CPU, as for llc's -mcpu
    #[arg(long)]
    cpu: Option<String>,
    /// Target features, as for llc's -mattr
    #[arg(long, allow_hyphen_values = true)]
    attrs: Option<String>,
    /// The LLVM release to follow
    #[arg(long, value_name = "VERSION")]
    llvm: Option<String>,
}

pub struct Input {
    /// As the user gave it, or below a folder that the user gave.
    pub path: PathBuf,
    pub settings: Arc<Settings>,
}

#[derive(Default)]
pub struct Inputs {
    pub files: Vec<Input>,
    /// How many files an `exclude` setting left out.
    pub excluded: usize,
    /// Paths that gave no files. The others are still worked on.
    pub errors: Vec<anyhow::Error>,
}

impl TargetFlags {
    pub fn for_release(version: String) -> TargetFlags {
        TargetFlags { llvm: Some(version), ..TargetFlags::default() }
    }

    /// The files of `paths`, each once and in a stable order. Only a wrong setting is an `Err`.
    pub fn inputs(&self, paths: &[PathBuf], passes: &[String]) -> Result<Inputs> {
        let mut resolver = self.resolver(passes)?;
        let mut inputs = Inputs::default();
        let mut seen = HashSet::new();
        for found in paths.iter().flat_map(|path| files_of(path)) {
            match found.and_then(|path| Ok((absolute(&path)?, path))) {
                Err(error) => inputs.errors.push(error),
                Ok((absolute, path)) => {
                    let config = resolver.for_folder(absolute.parent().unwrap_or(&absolute))?;
                    if config.excludes(&absolute) {
                        inputs.excluded += 1;
                    } else if seen.insert(absolute) {
                        inputs.files.push(Input { path, settings: config.settings.clone() });
                    }
                }
            }
        }
        Ok(inputs)
    }

    /// The one file that a command is about, whether or not it is excluded.
    pub fn input(&self, path: &Path) -> Result<Input> {
        ensure!(!path.is_dir(), "{} is a folder, and this takes one file", path.display());
        let absolute = absolute(path)?;
        let config = self.resolver(&[])?.for_folder(absolute.parent().unwrap_or(&absolute))?;
        Ok(Input { path: path.to_owned(), settings: config.settings.clone() })
    }

    fn resolver(&self, passes: &[String]) -> Result<Resolver> {
        let target = json!({"triple": self.triple, "cpu": self.cpu, "attrs": self.attrs});
        Resolver::new(json!({"target": target, "llvm": self.llvm, "passes": passes}))
    }
}

impl From<Input> for Inputs {
    fn from(input: Input) -> Inputs {
        Inputs { files: vec![input], ..Inputs::default() }
    }
}

impl Input {
    pub fn is_standard_input(&self) -> bool {
        self.path == Path::new(STANDARD_INPUT)
    }

    pub fn name(&self) -> String {
        if self.is_standard_input() { "<stdin>".into() } else { self.path.display().to_string() }
    }

    pub fn read(&self) -> Result<String> {
        self.read_unnamed().with_context(|| self.name())
    }

    fn read_unnamed(&self) -> Result<String> {
        let mut bytes = Vec::new();
        let most = LARGEST_FILE as u64 + 1;
        if self.is_standard_input() {
            io::stdin().take(most).read_to_end(&mut bytes)?;
        } else {
            let file = File::open(&self.path)?;
            let size = file.metadata()?.len();
            ensure!(size < most, TooLarge);
            bytes.try_reserve_exact(size as usize + 1)?;
            file.take(most).read_to_end(&mut bytes)?;
        }
        ensure!(bytes.len() <= LARGEST_FILE, TooLarge);
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            anyhow!(
                "line {} is not UTF-8, the only encoding that llc reads",
                memchr::memchr_iter(b'\n', valid).count() + 1
            )
        })
    }
}

/// `path` itself, or the `.mir` files below it.
fn files_of(path: &Path) -> Vec<Result<PathBuf>> {
    if path == Path::new(STANDARD_INPUT) || !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let mut files = walk::mir_files(path);
    if files.is_empty() {
        files.push(Err(anyhow!("{}: no .mir file in this folder", path.display())));
    }
    files
}

/// Without `..`, so that its ancestors are the folders that hold it.
fn absolute(path: &Path) -> Result<PathBuf> {
    let has_dots = path.components().any(|part| part == std::path::Component::ParentDir);
    let absolute = if has_dots { fs::canonicalize(path) } else { std::path::absolute(path) };
    absolute.with_context(|| path.display().to_string())
}
