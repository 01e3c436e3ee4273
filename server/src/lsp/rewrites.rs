//! The commands that run one of our passes on a whole open file.

use anyhow::Result;
use mir_ide::llc::changed_functions;
use mir_syntax::apply_edits;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{MessageType, Url};

use super::Server;

#[derive(Deserialize)]
pub struct OfFile {
    uri: Url,
}

#[derive(Deserialize)]
pub struct Rewrite {
    uri: Url,
    pass: String,
    show: Option<bool>,
}

impl Server {
    pub(super) async fn list_rewrites(&self, OfFile { uri }: OfFile) -> Result<Value> {
        self.ask(&uri, |file| {
            Ok(file.passes().map(|(name, title)| json!({"name": name, "title": title})).collect())
        })
        .await
    }

    pub(super) async fn preview_rewrite(&self, Rewrite { uri, pass, show }: Rewrite) -> Result<Value> {
        let name = pass.clone();
        let functions = self.ask(&uri, move |file| {
            let before = file.text().lines().slice(file.text().lines().span());
            let after = apply_edits(&before, &file.run_pass(&name)?);
            let changed = changed_functions(&before, &after);
            let is_elsewhere = changed.is_empty() && before != after;
            Ok(if is_elsewhere {
                vec![mir_ide::llc::ChangedFunction { name: "the file".into(), before, after }]
            } else {
                changed
            })
        });
        self.diff(&pass, &functions.await?, "", show != Some(false)).await
    }

    pub(super) async fn apply_rewrite(&self, Rewrite { uri, pass, .. }: Rewrite) -> Result<Value> {
        let name = pass.clone();
        let edit = self.ask(&uri, move |file| {
            let edits = file.run_pass(&name)?;
            Ok((!edits.is_empty()).then(|| file.workspace_edit(&edits)))
        });
        match edit.await? {
            Some(edit) => self.apply(edit).await?,
            None => self.tell(MessageType::INFO, format!("`{pass}` changes nothing.")),
        }
        Ok(Value::Null)
    }
}
