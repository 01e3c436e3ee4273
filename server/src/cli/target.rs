//! `mir-lsp target`: the known back ends, and adding those of another LLVM.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use mir_target::pack::Compression;
use serde_json::json;

use super::TROUBLE;
use super::terminal::{self, Format};
use crate::config::{self, Resolver};
use crate::import::Import;
use crate::releases::{PACK, VERSION_FILE};

#[derive(clap::Subcommand)]
pub enum Arguments {
    /// List the back ends of the LLVM that holds in this folder
    List(List),
    /// Use the back ends of your own LLVM build in this workspace
    Import(ImportArguments),
}

#[derive(clap::Args)]
pub struct List {
    /// The LLVM release to list instead
    #[arg(long, value_name = "VERSION")]
    llvm: Option<String>,
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

#[derive(clap::Args)]
pub struct ImportArguments {
    /// The llvm-config of an installation or a build tree
    #[arg(long, value_name = "PATH")]
    llvm_config: PathBuf,
    /// Its llvm-project, for operand names and the places of opcodes in .td files
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// The C++ compiler [default: $CXX, else c++]
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
    /// The folder whose files get the pack [default: the enclosing project, else this folder]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Only write the pack to this file
    #[arg(long, value_name = "FILE", conflicts_with = "workspace")]
    output: Option<PathBuf>,
    /// Make the pack a fifth of the size and slower to open
    #[arg(long)]
    compress: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    match arguments {
        Arguments::List(arguments) => list(arguments).map(|()| ExitCode::SUCCESS),
        Arguments::Import(arguments) => Ok(import(arguments).map_or_else(complain, |()| ExitCode::SUCCESS)),
    }
}

/// The cause may be several lines of a compiler's.
fn complain(error: anyhow::Error) -> ExitCode {
    format!("mir-lsp: {error:#}").lines().for_each(terminal::note);
    ExitCode::from(TROUBLE)
}

fn list(arguments: List) -> Result<()> {
    let config = Resolver::new(json!({"llvm": arguments.llvm}))?.for_folder(&env::current_dir()?)?;
    let release = config.settings.release();
    terminal::print(|out| {
        if arguments.format == Format::Human {
            writeln!(out, "{}\n", terminal::printable(&format!("LLVM {release}")))?;
        }
        release.backends().try_for_each(|backend| {
            let (name, archs): (_, Vec<_>) = (backend.name(), backend.archs().collect());
            let (opcodes, registers) = (backend.opcodes().len(), backend.registers().len());
            if arguments.format == Format::Human {
                let line = format!("{name:12}{opcodes:6} opcodes{registers:7} registers  {}", archs.join(" "));
                return writeln!(out, "{}", terminal::printable(&line));
            }
            let cpus: Vec<_> = backend.cpus().collect();
            let row = json!({"name": name, "llvm": release.version(), "archs": archs, "cpus": cpus, "opcodes": opcodes, "registers": registers});
            terminal::json_line(out, &row)
        })
    })
}

fn import(arguments: ImportArguments) -> Result<()> {
    let workspace = arguments.workspace.map_or_else(enclosing_project, Ok)?;
    ensure!(workspace.is_dir(), "{} is no folder", workspace.display());
    let compiler = arguments.compiler.or_else(|| env::var_os("CXX").map(PathBuf::from));
    let import = Import {
        llvm_config: &arguments.llvm_config,
        compiler: compiler.as_deref().unwrap_or(Path::new("c++")),
        source: arguments.source.as_deref(),
        compression: if arguments.compress { Compression::Deflate } else { Compression::None },
    };
    let path = arguments.output.clone().unwrap_or_else(|| workspace.join(PACK));
    let cannot_write = || format!("cannot write {}", path.display());
    // The import takes minutes, so a folder that takes no file is found out first.
    let folder = arguments.output.as_deref().map_or(Ok(workspace), folder_of)?;
    tempfile::tempfile_in(folder).with_context(cannot_write)?;
    let pack = import.run(terminal::note)?;
    if arguments.output.is_none() {
        fs::create_dir_all(path.with_file_name("")).with_context(cannot_write)?;
        fs::write(path.with_file_name(".gitignore"), "*\n").with_context(cannot_write)?;
    }
    replace(&path, &pack).with_context(cannot_write)?;
    terminal::note(&format!("Wrote {}", path.display()));
    Ok(())
}

fn enclosing_project() -> Result<PathBuf> {
    let here = env::current_dir()?;
    let is_root = |folder: &&Path| {
        [PACK, VERSION_FILE, config::FILE_NAME, ".git"].iter().any(|mark| folder.join(mark).exists())
    };
    Ok(here.ancestors().find(is_root).unwrap_or(&here).to_owned())
}

/// A running server sees the old pack or the new one, never a part.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let create = |name: &Path| fs::File::create_new(name);
    let mut file = tempfile::Builder::new().make_in(folder_of(path)?, create)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

fn folder_of(file: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(file)?.with_file_name(""))
}
