//! The arguments of a command that is about some functions of one file.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use mir_ide::batch::File;

use super::inputs::Input;

#[derive(clap::Args)]
pub struct Functions {
    /// A file, or - for standard input
    pub file: PathBuf,
    /// Only this function
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Only this section of a pass dump, as `dump list` numbers them
    #[arg(long, value_name = "N")]
    section: Option<usize>,
}

impl Functions {
    pub fn read<'a>(&self, text: &'a str, input: &'a Input) -> Result<File<'a>> {
        File::or_dump(text, &input.settings, self.section)
            .map_err(|cause| anyhow!("{}: {cause}", input.name()))
    }

    pub fn ensure_some(&self, found: usize, input: &Input) -> Result<()> {
        let named = self.function.as_ref().map_or(String::new(), |name| format!(" named {name}"));
        ensure!(found > 0, "{} has no machine function{named}", input.name());
        Ok(())
    }
}
