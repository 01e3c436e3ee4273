//! The commands that run one of our passes on a whole open file.

use anyhow::Result;
use mir_ide::llc::changed_parts;
use mir_syntax::apply_edits;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{MessageType, Url};

use super::Server;
use super::commands::OfFile;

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
            Ok(changed_parts(&before, &after))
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
