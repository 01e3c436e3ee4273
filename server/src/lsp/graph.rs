//! `mir-lsp/controlFlowGraph`.

use mir_ide::graph::Node;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::TextDocumentPositionParams;

use super::Server;
use super::convert::File;

impl Server {
    pub(super) async fn control_flow_graph(&self, at: TextDocumentPositionParams) -> Result<Option<Value>> {
        self.answer(&at.text_document.uri, move |file| {
            let graph = file.graph(file.offset(at.position)?)?;
            let blocks: Vec<_> = graph.blocks.iter().map(|node| block(file, node)).collect();
            Some(json!({"function": graph.function, "blocks": blocks, "edges": graph.edges, "notes": graph.notes}))
        })
        .await
    }
}

fn block(file: &File, node: &Node) -> Value {
    json!({"label": node.label, "lines": node.lines, "mayRun": node.may_run, "range": file.range(node.span)})
}
