//! The code lenses of RUN lines, and the commands that run the user's llc and `update_mir_test_checks.py`.

use std::fs;

use anyhow::{Result, anyhow, bail};
use mir_ide::line_edits;
use mir_ide::llc::{CheckUpdate, changed_functions};
use mir_syntax::Span;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{CodeLens, Command, MessageType, Url};

use super::Server;
use super::commands::{OfFile, RUN_PASS, UPDATE_CHECKS};
use super::convert::File;

const INPUT: &str = "input.mir";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunPass {
    uri: Url,
    run_line: Option<usize>,
    pass: Option<String>,
    show: Option<bool>,
}

pub fn lenses(file: &File) -> Option<Vec<CodeLens>> {
    let lens = |span: Span, title: String, command: &str, argument| CodeLens {
        range: file.range(Span::at(span.start)),
        command: Some(Command::new(title, command.into(), Some(vec![argument]))),
        data: None,
    };
    let runnables = file.runnables();
    let checked = runnables.iter().find(|runnable| runnable.is_checked);
    let update =
        checked.map(|it| lens(it.span, "Update checks".into(), UPDATE_CHECKS, json!({"uri": file.uri})));
    let runs = runnables
        .into_iter()
        .map(|it| lens(it.span, it.title, RUN_PASS, json!({"uri": file.uri, "runLine": it.position})));
    Some(runs.chain(update).collect())
}

impl Server {
    pub(super) async fn list_passes(&self, OfFile { uri }: OfFile) -> Result<Value> {
        self.ask(&uri, |file| {
            Ok(file.llc_passes().map(|it| json!({"name": it.name, "title": it.title})).collect())
        })
        .await
    }

    pub(super) async fn run_pass(&self, RunPass { uri, run_line, pass, show }: RunPass) -> Result<Value> {
        let (comparison, (text, major)) = self
            .ask(&uri, move |file| Ok((file.comparison(run_line, pass.as_deref())?, text_and_release(file))))
            .await?;
        let tools = self.tools()?;
        let (llc, folder) = (tools.llc(major)?, tempfile::tempdir()?);
        fs::write(folder.path().join(INPUT), text)?;
        let run = async |options: &[String]| {
            let arguments = options.iter().map(String::as_str).chain(["-o", "-", INPUT]);
            tools.run(&llc, arguments, folder.path()).await
        };
        let (after, before) =
            futures::future::try_join(run(&comparison.after), run(&comparison.before)).await?;
        let command = format!("llc {}", comparison.after.join(" "));
        let messages = after.messages + &left_out(&comparison.left_out);
        if mir_ide::function_names(&after.printed).next().is_none() {
            bail!("`{command}` printed no machine function.\n{}", messages.trim_end());
        }
        let functions = changed_functions(&before.printed, &after.printed);
        let mut result = self.diff(&command, &functions, &messages, show != Some(false)).await?;
        result["command"] = command.into();
        Ok(result)
    }

    pub(super) async fn update_checks(&self, OfFile { uri }: OfFile) -> Result<Value> {
        let (text, major) = self.ask(&uri, |file| Ok(text_and_release(file))).await?;
        let update = CheckUpdate::new(&text).map_err(|message| anyhow!(message))?;
        let tools = self.tools()?;
        let (script, llc, folder) = (tools.update_script()?, tools.llc(major)?, tempfile::tempdir()?);
        fs::write(folder.path().join(INPUT), &update.copy)?;
        let output =
            tools.run(&script, ["--llc-binary", &llc.to_string_lossy(), INPUT], folder.path()).await?;
        let updated =
            update.restore(&fs::read_to_string(folder.path().join(INPUT))?).map_err(|it| anyhow!(it))?;
        let messages = output.messages + &left_out(&update.left_out);
        if updated == text {
            self.tell(MessageType::INFO, format!("the checks are unchanged.\n{messages}").trim_end().into());
            return Ok(Value::Null);
        }
        let edit = self.ask(&uri, move |file| match text_and_release(file).0 == text {
            true => Ok(file.workspace_edit(&line_edits(&text, &updated))),
            false => Err("the file changed while the script ran, so its result is not applied".into()),
        });
        self.apply(edit.await?).await?;
        if !messages.trim().is_empty() {
            self.tell(MessageType::WARNING, messages.trim_end().into());
        }
        Ok(Value::Null)
    }
}

fn text_and_release(file: &File) -> (String, u32) {
    let lines = file.text().lines();
    (lines.slice(lines.span()), file.summary().release.major())
}

fn left_out(options: &[String]) -> String {
    options
        .iter()
        .map(|option| format!("Left out, since it may load code or write a file: {option}\n"))
        .collect()
}
