//! Finds and runs the user's own LLVM tools: without a shell, and for a limited time.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use tokio::process::Command;

const SCRIPT: &str = "update_mir_test_checks.py";
const DEFAULT_SECONDS: f64 = 30.0;
/// In bytes. A crash prints far more than a message can show.
const LONGEST_MESSAGE: usize = 8 << 10;

/// The editor's `tools` setting. A project's `mir-lsp.toml` has no such key, as a stranger may have written it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Tools {
    llc: Option<String>,
    update_mir_test_checks: Option<String>,
    /// In seconds.
    timeout: Option<f64>,
}

pub struct Output {
    pub printed: String,
    pub messages: String,
}

impl Tools {
    /// Unless one is named, that of the release in use is preferred to a plain `llc`.
    pub fn llc(&self, major: u32) -> Result<PathBuf> {
        find(self.llc.as_deref(), &[&format!("llc-{major}"), "llc"], "llc")
    }

    pub fn update_script(&self) -> Result<PathBuf> {
        find(self.update_mir_test_checks.as_deref(), &[SCRIPT], "updateMirTestChecks")
    }

    /// Fails, with what the program said, unless it succeeds in time. Dropping the future ends the program.
    pub async fn run<'a>(
        &self,
        program: &Path,
        arguments: impl IntoIterator<Item = &'a str>,
        folder: &Path,
    ) -> Result<Output> {
        let name = program.display();
        let Some(output) = self.finish(program, arguments, folder).await? else {
            bail!("{name} was stopped after {} s; `mir-lsp.tools.timeout` sets the limit", self.seconds());
        };
        let mut messages = String::from_utf8_lossy(&output.stderr).into_owned();
        messages.truncate(messages.floor_char_boundary(LONGEST_MESSAGE));
        if !output.status.success() {
            bail!("{name} failed ({}):\n{}", output.status, messages.trim_end());
        }
        Ok(Output { printed: String::from_utf8_lossy(&output.stdout).into_owned(), messages })
    }

    /// Whatever the program does, or `None` if it runs out of time.
    pub async fn finish<'a>(
        &self,
        program: &Path,
        arguments: impl IntoIterator<Item = &'a str>,
        folder: &Path,
    ) -> Result<Option<std::process::Output>> {
        let limit = Duration::try_from_secs_f64(self.seconds())
            .context("`mir-lsp.tools.timeout` is no number of seconds")?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder).kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Looking up the symbols of a crash can take longer than the limit.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        #[cfg(unix)]
        command.process_group(0);
        let child = command.spawn().with_context(|| format!("cannot run {}", program.display()))?;
        let mut group = Group(child.id());
        let Ok(output) = tokio::time::timeout(limit, child.wait_with_output()).await else {
            return Ok(None);
        };
        group.0 = None;
        Ok(Some(output?))
    }

    fn seconds(&self) -> f64 {
        self.timeout.unwrap_or(DEFAULT_SECONDS)
    }
}

/// Ends the programs that a stopped one has started, as the script does llc.
struct Group(Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self.0.and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
            let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        }
    }
}

/// A relative path would find a program in whatever project is open, so only whole ones count.
fn find(configured: Option<&str>, usual: &[&str], setting: &str) -> Result<PathBuf> {
    let configured = configured.filter(|name| !name.is_empty());
    let names = if configured.is_some() { configured.as_slice() } else { usual };
    let search = std::env::var_os("PATH").unwrap_or_default();
    let folders: Vec<_> = std::env::split_paths(&search).chain([PathBuf::new()]).collect();
    let files =
        names.iter().flat_map(|name| [name.to_string(), format!("{name}{}", std::env::consts::EXE_SUFFIX)]);
    let mut candidates = files.flat_map(|file| folders.iter().map(move |folder| folder.join(&file)));
    candidates.find(|path| path.is_absolute() && path.is_file()).with_context(|| {
        format!(
            "cannot find `{}`; put it on PATH, or give its whole path as `mir-lsp.tools.{setting}`",
            names[names.len() - 1]
        )
    })
}
