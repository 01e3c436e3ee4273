//! `workspace/executeCommand`. Each command takes one object, and fails with a message for the user.

use std::io::Write;

use anyhow::{Context, anyhow, bail};
use mir_ide::llc::ChangedFunction;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::convert::File;
use super::{Server, refusal};

pub const RUN_PASS: &str = "mir-lsp.runPass";
pub const LIST_PASSES: &str = "mir-lsp.listPasses";
pub const UPDATE_CHECKS: &str = "mir-lsp.updateChecks";
pub const DUMP_DIFF: &str = "mir-lsp.dumpDiff";
pub const DUMP_EXTRACT: &str = "mir-lsp.dumpExtract";
const LIST_REWRITES: &str = "mir-lsp.listRewrites";
const PREVIEW_REWRITE: &str = "mir-lsp.previewRewrite";
pub const APPLY_REWRITE: &str = "mir-lsp.applyRewrite";

/// The argument of a command that needs only its file.
#[derive(Deserialize)]
pub struct OfFile {
    pub uri: Url,
}

pub fn capability() -> ExecuteCommandOptions {
    ExecuteCommandOptions {
        commands: [
            RUN_PASS,
            LIST_PASSES,
            UPDATE_CHECKS,
            LIST_REWRITES,
            PREVIEW_REWRITE,
            APPLY_REWRITE,
            DUMP_DIFF,
            DUMP_EXTRACT,
        ]
        .map(String::from)
        .into(),
        ..Default::default()
    }
}

impl Server {
    pub(super) async fn execute(&self, params: ExecuteCommandParams) -> Result<Value> {
        let argument = params.arguments.into_iter().next().unwrap_or_default();
        let outcome = match &*params.command {
            RUN_PASS => self.run_pass(parse(argument)?).await,
            LIST_PASSES => self.list_passes(parse(argument)?).await,
            UPDATE_CHECKS => self.update_checks(parse(argument)?).await,
            LIST_REWRITES => self.list_rewrites(parse(argument)?).await,
            PREVIEW_REWRITE => self.preview_rewrite(parse(argument)?).await,
            APPLY_REWRITE => self.apply_rewrite(parse(argument)?).await,
            DUMP_DIFF => self.dump_diff(parse(argument)?).await,
            DUMP_EXTRACT => self.dump_extract(parse(argument)?).await,
            other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
        };
        outcome.map_err(|error| refusal(format!("{error:#}")))
    }

    /// As `answer`, for a command, to which a closed file is a failure.
    pub(super) async fn ask<T: Send + 'static>(
        &self,
        uri: &Url,
        question: impl FnOnce(&File) -> std::result::Result<T, String> + Send + 'static,
    ) -> anyhow::Result<T> {
        let answer = self.answer(uri, |file| Some(question(file))).await?;
        answer.with_context(|| format!("{uri} is not open"))?.map_err(|message| anyhow!(message))
    }

    /// The result of a command that compares functions. Unless the client draws that itself, it is shown.
    pub(super) async fn diff(
        &self,
        title: &str,
        functions: &[ChangedFunction],
        messages: &str,
        show: bool,
    ) -> anyhow::Result<Value> {
        let diff: String = functions.iter().map(unified_diff).collect();
        if show && diff.is_empty() {
            self.tell(MessageType::INFO, format!("`{title}` changes nothing.\n{messages}").trim_end().into());
        } else if show {
            let heading: String =
                title.lines().chain(messages.lines()).map(|line| format!("# {line}\n")).collect();
            self.show(".diff", &(heading + &diff)).await?;
        }
        let functions: Vec<_> = functions
            .iter()
            .map(|it| json!({"name": it.name, "before": it.before, "after": it.after}))
            .collect();
        Ok(json!({"title": title, "diff": diff, "functions": functions, "messages": messages}))
    }

    /// Opens `text` in the editor, as a file that lasts as long as the server.
    pub(super) async fn show(&self, suffix: &str, text: &str) -> anyhow::Result<()> {
        let mut file = tempfile::Builder::new().prefix("mir-lsp-").suffix(suffix).tempfile()?;
        file.write_all(text.as_bytes())?;
        let path = file.into_temp_path();
        let (place, uri) = (path.display().to_string(), Url::from_file_path(&path));
        self.files().shown.push(path);
        let window = self.editor().capabilities.window.as_ref();
        let can_show = window.and_then(|window| window.show_document.as_ref()).is_some_and(|it| it.support);
        let is_shown = match uri {
            Ok(uri) if can_show => {
                let request =
                    ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
                self.client.show_document(request).await.unwrap_or(false)
            }
            _ => false,
        };
        if !is_shown {
            self.tell(MessageType::INFO, format!("the result is in {place}"));
        }
        Ok(())
    }

    pub(super) async fn apply(&self, edit: WorkspaceEdit) -> anyhow::Result<()> {
        let response = self.client.apply_edit(edit).await?;
        if !response.applied {
            bail!(
                "the editor did not apply the edit: {}",
                response.failure_reason.as_deref().unwrap_or("no reason given")
            );
        }
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(argument: Value) -> Result<T> {
    serde_json::from_value(argument).map_err(|error| Error::invalid_params(error.to_string()))
}

fn unified_diff(function: &ChangedFunction) -> String {
    let [before, after] =
        ["before", "after"].map(|when| format!("{} ({when})", function.name.escape_debug()));
    crate::diff::unified(&function.before, &function.after, [&before, &after])
}
