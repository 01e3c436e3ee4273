//! `mir-lsp fix`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mir_ide::fix;
use tempfile::NamedTempFile;

use super::inputs::{Input, TargetFlags};
use super::{status, terminal};
use crate::diff;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, folders, or - for standard input
    #[arg(required_unless_present = "list", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A pass to run; several run in the order given
    #[arg(long = "pass", value_name = "NAME", value_delimiter = ',', required_unless_present = "list")]
    passes: Vec<String>,
    /// Print the rewritten file instead of a diff
    #[arg(long, conflicts_with = "write")]
    stdout: bool,
    /// Replace each file that changes
    #[arg(long)]
    write: bool,
    /// Name the passes
    #[arg(long, exclusive = true)]
    list: bool,
    #[command(flatten)]
    target: TargetFlags,
}

struct Outcome {
    is_changed: bool,
    output: String,
    left: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    if arguments.list {
        let width = fix::passes().map(|(name, _)| name.len()).max().unwrap_or(0);
        terminal::print(|out| {
            fix::passes().try_for_each(|(name, what)| writeln!(out, "{name:width$}  {what}"))
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    arguments.passes.iter().try_for_each(|name| fix::check_name(name)).map_err(anyhow::Error::msg)?;
    let inputs = match &arguments.paths[..] {
        [path] if arguments.stdout => arguments.target.input(path)?.into(),
        paths => arguments.target.inputs(paths, &[])?,
    };
    ensure!(!arguments.stdout || arguments.paths.len() == 1, "--stdout takes one file");
    ensure!(
        !arguments.write || !inputs.files.iter().any(Input::is_standard_input),
        "--write needs a file, not -"
    );

    let outcomes = terminal::with_progress(&inputs.files, |input| fix_file(input, &arguments));

    let (mut errors, mut changed, mut is_anything_left) = (inputs.errors, 0, false);
    for (input, outcome) in inputs.files.iter().zip(outcomes) {
        let Ok(outcome) = outcome.map_err(|error| errors.push(error)) else { continue };
        if arguments.stdout {
            terminal::print_file(&outcome.output)?;
        } else {
            terminal::print_diff(&outcome.output)?;
        }
        outcome.left.iter().for_each(|left| terminal::note(&format!("{}: {left}", input.name())));
        changed += usize::from(outcome.is_changed);
        is_anything_left |= !outcome.left.is_empty();
    }
    errors.iter().for_each(terminal::complain);
    if !arguments.stdout {
        let verb = if arguments.write { "Changed" } else { "Would change" };
        terminal::note(&format!(
            "{verb} {changed} of {}.",
            terminal::count_files(inputs.files.len(), inputs.excluded)
        ));
    }
    Ok(status(&errors, is_anything_left || changed > 0 && !arguments.stdout && !arguments.write))
}

fn fix_file(input: &Input, arguments: &Arguments) -> Result<Outcome> {
    let (before, name) = (input.read()?, input.name());
    let (mut after, mut left) = (before.clone(), Vec::new());
    for pass in &arguments.passes {
        let fixed =
            fix::apply(pass, &after, &input.settings).map_err(anyhow::Error::msg).context(name.clone())?;
        after = fixed.text;
        left.extend(fixed.left);
    }
    let is_changed = after != before;
    if arguments.write && is_changed {
        replace(&input.path, &before, &after).with_context(|| format!("{name} is left as it was"))?;
    }
    let output = if arguments.stdout {
        after
    } else if arguments.write || !is_changed {
        String::new()
    } else {
        // Without a tab after it, `patch` ends a name at its first space.
        let header = terminal::printable(&name) + if name.contains(' ') { "\t" } else { "" };
        diff::unified(&before, &after, [&header; 2])
    };
    Ok(Outcome { is_changed, output, left })
}

/// In one step, through any symbolic link, and with the same owner and mode.
fn replace(path: &Path, before: &str, after: &str) -> Result<()> {
    let path = fs::canonicalize(path)?;
    let metadata = fs::metadata(&path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    let mut fresh = NamedTempFile::new_in(path.parent().context("it is in no folder")?)?;
    fresh.write_all(after.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and root, in a container, is who would otherwise take it.
        let _ = fchown(fresh.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    fresh.as_file().set_permissions(metadata.permissions())?;
    fresh.as_file().sync_all()?;
    ensure!(fs::read(&path)? == before.as_bytes(), "it has changed since it was read");
    fresh.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}
