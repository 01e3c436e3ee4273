// The status bar item: the active file's target and LLVM version, or that the server is down.

import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import { Debounce } from "./debounce";
import type { Status } from "./protocol";
import { isServed, type Server } from "./server";

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("target", vscode.StatusBarAlignment.Right, 101);
  private readonly refresh = new Debounce(200, (token) => this.update(token));
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.item.name = "MIR Target";
    this.listeners = vscode.Disposable.from(
      server.onDidChange(this.refresh.trigger),
      vscode.window.onDidChangeActiveTextEditor(this.refresh.trigger),
      vscode.workspace.onDidOpenTextDocument(this.refresh.trigger),
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => isServed(document) && this.refresh.trigger(),
      ),
      // The only sign that a mir-lsp.toml has changed.
      vscode.languages.onDidChangeDiagnostics(this.refresh.trigger),
    );
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, this.refresh, this.item).dispose();
  }

  private async update(token: vscode.CancellationToken): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !isServed(document)) {
      this.item.hide();
    } else if (this.server.state === State.Starting) {
      this.show("$(loading~spin) mir-lsp", "The server is starting.", "mir.showLog");
    } else if (this.server.state !== State.Running) {
      this.show("$(error) mir-lsp", "The server is not running. Click to restart it.", "mir.restart");
    } else {
      // A request that an edit overtakes fails, and that edit asks again.
      const status = await this.server.ask<Status>("mir-lsp/status", document).catch(() => null);
      if (status && !token.isCancellationRequested) {
        this.show(`$(chip) ${summary(status)}`, details(status), "mir.chooseTarget");
      }
    }
  }

  private show(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command }).show();
  }
}

function summary({ target, otherTargets, llvm }: Status): string {
  const name = target ? `${target.backend} ${target.cpu.replaceAll("$(", "\\$(")}`.trim() : "No target";
  return `${name}${otherTargets > 0 ? ` +${otherTargets}` : ""} · LLVM ${llvm}`;
}

function details({ target, otherTargets }: Status): string {
  const lines = target
    ? [[target.triple, target.cpu, target.attrs].join(" ").trim(), `From ${target.origin}.`]
    : ["No back end is known for this file."];
  if (otherTargets > 0) {
    lines.push(`Errors are reported for all ${otherTargets + 1} targets of the RUN lines.`);
  }
  return [...lines, "Click to change the target or the LLVM version."].join("\n");
}
