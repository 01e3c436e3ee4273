// The panel with the control-flow graph of the function at the cursor.

import * as vscode from "vscode";
import { Debounce } from "../debounce";
import type { Graph } from "../protocol";
import { isServed, type Server } from "../server";
import type { FromView, ToView } from "./messages";

export class GraphPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  /** The editor that the graph follows. */
  private editor?: vscode.TextEditor;
  private shown?: { graph: Graph; editor: vscode.TextEditor };
  private readonly refresh = new Debounce(150, (token) => this.update(token));

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
  ) {}

  show(editor: vscode.TextEditor): void {
    this.panel ??= this.createPanel();
    this.panel.reveal(undefined, true);
    this.follow(editor);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    const files = vscode.Uri.joinPath(this.extension, "dist");
    const panel = vscode.window.createWebviewPanel(
      "mir.graph",
      "Control flow",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [files] },
    );
    const listeners = vscode.Disposable.from(
      this.refresh,
      this.server.onDidChange(this.refresh.trigger),
      vscode.window.onDidChangeActiveTextEditor((editor) => editor && this.follow(editor)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => document === this.editor?.document && this.refresh.trigger(),
      ),
      panel.webview.onDidReceiveMessage((message: FromView) =>
        message.kind === "ready" ? this.refresh.trigger() : this.jump(message.block),
      ),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.panel = this.editor = this.shown = undefined;
    });
    panel.webview.html = page(panel.webview, files);
    return panel;
  }

  private follow(editor: vscode.TextEditor): void {
    if (isServed(editor.document)) {
      this.editor = editor;
      this.refresh.trigger();
    }
  }

  private async update(token: vscode.CancellationToken): Promise<void> {
    const { editor } = this;
    if (!editor) {
      return;
    }
    const { line, character } = editor.selection.active;
    const question = this.server.ask<Graph>("mir-lsp/controlFlowGraph", editor.document, {
      position: { line, character },
    });
    const graph = await question.catch(() => null);
    if (!this.panel || token.isCancellationRequested) {
      return;
    }
    this.shown = graph ? { graph, editor } : undefined;
    this.panel.title = graph ? `Control flow: ${graph.function}` : "Control flow";
    const current =
      graph?.blocks.findIndex(({ range }) => range.start.line <= line && line <= range.end.line) ?? -1;
    await this.panel.webview.postMessage({ graph, current } satisfies ToView);
  }

  private async jump(block: number): Promise<void> {
    const start = this.shown?.graph.blocks[block]?.range.start;
    if (this.shown && start) {
      const { document, viewColumn } = this.shown.editor;
      const selection = new vscode.Range(start.line, start.character, start.line, start.character);
      await vscode.window.showTextDocument(document, {
        viewColumn: viewColumn ?? vscode.ViewColumn.One,
        selection,
      });
    }
  }
}

/** Nothing from the user's file goes into this HTML: the view receives data and sets it as text. */
function page(webview: vscode.Webview, files: vscode.Uri): string {
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(files, name)).toString();
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
    <link rel="stylesheet" href="${address("graph.css")}">
  </head>
  <body>
    <header>
      <p id="notes" role="status"></p>
      <button id="smaller" title="Zoom out">−</button>
      <button id="larger" title="Zoom in">+</button>
      <button id="fit" title="Show the whole graph">Fit</button>
    </header>
    <main></main>
    <script src="${address("graph.js")}"></script>
  </body>
</html>`;
}
