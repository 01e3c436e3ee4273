//! `mir-lsp/status` and `mir-lsp/targetChoices`.

use mir_ide::{Status, TargetChoices};
use serde::Deserialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::TextDocumentIdentifier;

use super::Server;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    text_document: TextDocumentIdentifier,
}

impl Server {
    pub(super) async fn status(&self, params: Params) -> Result<Option<Status>> {
        self.answer(&params.text_document.uri, |file| Some(file.status())).await
    }

    pub(super) async fn target_choices(&self, params: Params) -> Result<Option<TargetChoices>> {
        self.answer(&params.text_document.uri, |file| Some(file.target_choices())).await
    }
}
