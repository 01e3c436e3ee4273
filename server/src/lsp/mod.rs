//! The language server. A feature is a capability and a method here, and a module that converts.

mod actions;
mod convert;
mod diagnostics;
mod files;
mod frames;
mod hover;
mod settings;
mod transport;

use std::process::ExitCode;
use std::sync::{Arc, Mutex, OnceLock};

use mir_ide::Encoding;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer, LspService};

pub fn serve() -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let (service, socket) =
        LspService::new(|client| Server { client, editor: Arc::default(), files: Arc::default() });
    let status = runtime.block_on(transport::run(service, socket));
    runtime.shutdown_background();
    Ok(status)
}

#[derive(Clone)]
struct Server {
    client: Client,
    editor: Arc<OnceLock<Arc<Editor>>>,
    files: Arc<Mutex<files::Files>>,
}

/// What was agreed with the client at the start.
struct Editor {
    capabilities: ClientCapabilities,
    encoding: Encoding,
}

impl Server {
    fn editor(&self) -> &Arc<Editor> {
        self.editor.get().expect("tower-lsp passes nothing on before `initialize`")
    }
}

fn capabilities(encoding: PositionEncodingKind) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(encoding),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        code_action_provider: Some(actions::capability()),
        ..Default::default()
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let (encoding, encoding_name) = convert::choose_encoding(&params.capabilities);
        self.editor.get_or_init(|| Arc::new(Editor { capabilities: params.capabilities, encoding }));
        self.set_editor_settings(params.initialization_options.unwrap_or_default());
        let info = ServerInfo { name: "mir-lsp".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities: capabilities(encoding_name), server_info: Some(info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.apply_settings();
        tokio::spawn(self.clone().watch_settings_files());
        tokio::spawn(self.clone().ask_for_settings());
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.change(params);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.close(&params.text_document.uri);
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        // Not every editor watches files for us.
        self.apply_settings();
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.apply_settings();
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.editor_settings_changed(params.settings);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, move |file| hover::hover(file, at.position)).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (range, only) = (params.range, params.context.only);
        self.answer(&params.text_document.uri, move |file| actions::actions(file, range, only)).await
    }
}
