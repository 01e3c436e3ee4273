//! The language server. A feature is a capability and a method here, and a module that converts.

mod actions;
mod cleanups;
mod commands;
mod completion;
mod convert;
mod diagnostics;
mod dump;
mod files;
mod frames;
mod graph;
mod hover;
mod inlay;
mod llc;
mod navigation;
mod parent;
mod rewrites;
mod settings;
mod status;
mod structure;
mod tokens;
mod transport;
mod workspace;

use std::process::ExitCode;
use std::sync::{Arc, Mutex, OnceLock};

use mir_ide::Encoding;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer, LspService};

pub fn serve() -> anyhow::Result<ExitCode> {
    // Huge pages speed up a command, but would double what a server holds all day.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (service, socket) = LspService::build(|client| Server {
        client,
        editor: Arc::default(),
        files: Arc::default(),
        index: Arc::default(),
    })
    .custom_method("mir-lsp/status", Server::status)
    .custom_method("mir-lsp/targetChoices", Server::target_choices)
    .custom_method("mir-lsp/controlFlowGraph", Server::control_flow_graph)
    .finish();
    let status = runtime.block_on(transport::run(service, socket));
    runtime.shutdown_background();
    Ok(status?)
}

#[derive(Clone)]
struct Server {
    client: Client,
    editor: Arc<OnceLock<Arc<Editor>>>,
    files: Arc<Mutex<files::Files>>,
    index: Arc<Mutex<workspace::Index>>,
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

/// LSP's `RequestFailed`: the request was sound, but cannot be met. Editors show the message.
fn refusal(message: String) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: message.into(), data: None }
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
        definition_provider: Some(OneOf::Left(true)),
        implementation_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(navigation::rename_capability()),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        semantic_tokens_provider: Some(tokens::capability()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        completion_provider: Some(completion::capability()),
        signature_help_provider: Some(completion::signature_capability()),
        diagnostic_provider: Some(DiagnosticServerCapabilities::Options(DiagnosticOptions::default())),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(commands::capability()),
        workspace: Some(workspace::capability()),
        ..Default::default()
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let (encoding, encoding_name) = convert::choose_encoding(&params.capabilities);
        self.editor.get_or_init(|| Arc::new(Editor { capabilities: params.capabilities, encoding }));
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        self.change_folders(folders.chain(params.root_uri), &[]);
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
        self.files().shown.clear();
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

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        self.resolve_action(action).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, move |file| navigation::definition(file, at.position)).await
    }

    async fn goto_implementation(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, move |file| dump::history(file, at.position)).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let at = params.text_document_position;
        self.answer(&at.text_document.uri, move |file| {
            navigation::references(file, at.position, params.context)
        })
        .await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, move |file| navigation::highlights(file, at.position)).await
    }

    async fn prepare_rename(&self, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let range =
            self.answer(&at.text_document.uri, move |file| navigation::prepare_rename(file, at.position));
        range.await?.transpose().map_err(refusal)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let (at, name) = (params.text_document_position, params.new_name);
        let edit =
            self.answer(&at.text_document.uri, move |file| navigation::rename(file, at.position, &name));
        edit.await?.transpose().map_err(refusal)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        self.answer(&at.text_document.uri, move |file| completion::completion(file, at.position)).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, move |file| completion::signature_help(file, at.position)).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.answer(&params.text_document.uri, structure::symbols).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.answer(&params.text_document.uri, structure::folds).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.answer(&params.text_document.uri, |file| structure::selections(file, params.positions)).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.answer(&params.text_document.uri, |file| {
            file.may_sweep(file.text().lines().span()).then(|| tokens::tokens(file, None).into())
        })
        .await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let range = Some(params.range);
        self.answer(&params.text_document.uri, move |file| Some(tokens::tokens(file, range).into())).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.answer(&params.text_document.uri, move |file| Some(inlay::hints(file, params.range))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.answer(&params.text_document.uri, |file| dump::lenses(file).or_else(|| llc::lenses(file))).await
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        self.pull_diagnostics(&params.text_document.uri).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.workspace_symbols(params.query).await.map(Some)
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.change_folders(params.event.added.into_iter().map(|folder| folder.uri), &params.event.removed);
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<serde_json::Value>> {
        self.execute(params).await.map(Some)
    }
}
