//! The code actions that run a clean-up or another pass on the whole file. Their edits are made only on demand.

use heck::ToLowerCamelCase;
use mir_ide::cleanup::{CLEANUPS, Cleanup};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::commands::APPLY_REWRITE;
use super::convert::File;
use super::{Server, refusal};

/// In bytes. A client that cannot resolve an action gets the edits of a smaller file with each list of
/// actions, and a command for a larger one.
const LARGEST_EDITED_AT_ONCE: usize = 32 << 10;

/// What an action carries until it is resolved.
#[derive(Serialize, Deserialize)]
struct Pending {
    uri: Url,
    version: i32,
    pass: String,
}

pub fn kinds() -> impl Iterator<Item = CodeActionKind> {
    CLEANUPS.iter().map(kind)
}

pub fn actions(file: &File, range: Range, is_wanted: impl Fn(&CodeActionKind) -> bool) -> Vec<CodeAction> {
    let capabilities = file.editor.capabilities.text_document.as_ref().and_then(|it| it.code_action.as_ref());
    let resolves = capabilities.and_then(|it| it.resolve_support.as_ref());
    let is_lazy = resolves.is_some_and(|it| it.properties.iter().any(|property| property == "edit"));
    let (span, rewrite) = (file.span(range), CodeActionKind::REFACTOR_REWRITE);
    let passes = if is_wanted(&rewrite) { file.passes_at(span) } else { Vec::new() };
    let passes =
        passes.into_iter().map(|name| (name, format!("{name}: rewrite the whole file"), rewrite.clone()));
    let cleanups = CLEANUPS.iter().filter(|it| is_wanted(&kind(it)) && file.has_work_for(it, span.start));
    let cleanups = cleanups.map(|cleanup| (cleanup.name, cleanup.title.into(), kind(cleanup)));
    let actions = passes.chain(cleanups).filter_map(|(name, title, kind)| {
        let mut action = CodeAction { title, kind: Some(kind), ..Default::default() };
        if is_lazy {
            let pending = Pending { uri: file.uri.clone(), version: file.version, pass: name.into() };
            action.data = serde_json::to_value(pending).ok();
        } else if file.text().lines().span().len() <= LARGEST_EDITED_AT_ONCE {
            action.edit = Some(file.workspace_edit(&file.run_pass(name).ok()?));
        } else {
            let argument = serde_json::json!({"uri": file.uri, "pass": name});
            action.command =
                Some(Command::new(action.title.clone(), APPLY_REWRITE.into(), Some(vec![argument])));
        }
        Some(action)
    });
    actions.collect()
}

impl Server {
    pub(super) async fn resolve_action(&self, action: CodeAction) -> Result<CodeAction> {
        let Some(Ok(Pending { uri, version, pass })) = action.data.clone().map(serde_json::from_value) else {
            return Ok(action);
        };
        let edit = self.answer(&uri, move |file| {
            (file.version == version).then(|| file.run_pass(&pass).map(|edits| file.workspace_edit(&edits)))
        });
        let edit = edit.await?.ok_or_else(Error::content_modified)?.map_err(refusal)?;
        Ok(CodeAction { edit: Some(edit), ..action })
    }
}

/// `source.mir.stripIr` for `strip-ir`.
fn kind(cleanup: &Cleanup) -> CodeActionKind {
    format!("source.mir.{}", cleanup.name.to_lower_camel_case()).into()
}
