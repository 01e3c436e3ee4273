//! Reads a back end's `.td` files through `llvm-tblgen`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;
use mir_target::pack::Records;

use super::read_output;

pub(super) struct Source {
    tablegen: PathBuf,
    /// `llvm/lib/Target`
    backends: PathBuf,
    /// `llvm/include`
    include: PathBuf,
}

impl Source {
    /// `folder` is llvm-project or its `llvm`, and `tools` has `llvm-tblgen`.
    pub fn new(folder: &Path, tools: &Path) -> Result<Source> {
        let root = [folder.join("llvm"), folder.to_owned()]
            .into_iter()
            .find(|root| root.join("lib/Target").is_dir());
        let root =
            root.with_context(|| format!("{} has neither llvm/lib/Target nor lib/Target", folder.display()))?;
        let (root, tablegen) = (fs::canonicalize(root)?, tools.join("llvm-tblgen"));
        ensure!(tablegen.is_file(), "--source needs {}", tablegen.display());
        Ok(Source { tablegen, backends: root.join("lib/Target"), include: root.join("include") })
    }

    /// The file that includes all others: `X86/X86.td`, `AMDGPU/R600.td`, or one such as `PowerPC/PPC.td`.
    pub fn description(&self, backend: &str) -> Option<PathBuf> {
        let name = format!("{backend}.td");
        let own = self.backends.join(backend);
        let folders = std::iter::once(own.clone()).chain(entries(&self.backends));
        folders.map(|folder| folder.join(&name)).find(|file| file.is_file()).or_else(|| {
            let is_top = |file: &PathBuf| {
                fs::read_to_string(file).is_ok_and(|text| text.contains("\"llvm/Target/Target.td\""))
            };
            entries(&own).into_iter().filter(|file| is_description(file)).find(is_top)
        })
    }

    pub fn records(&self, description: &Path) -> Result<Records> {
        let folder = description.parent().unwrap_or(description);
        let mut paths = HashMap::new();
        for searched in [&self.include.join("llvm/Target"), folder] {
            let files =
                WalkBuilder::new(searched).standard_filters(false).follow_links(true).build().flatten();
            let files = files.filter(|entry| is_description(entry.path()));
            paths.extend(files.filter_map(|entry| {
                Some((entry.file_name().to_str()?.into(), entry.path().to_str()?.into()))
            }));
        }
        let mut command = Command::new(&self.tablegen);
        command.arg("--dump-json").arg(description);
        for searched in [folder, &self.include, &self.backends] {
            command.arg("-I").arg(searched);
        }
        read_output(&mut command, |dump| Ok(Records::read(dump, paths)?))
    }
}

fn is_description(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "td")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
