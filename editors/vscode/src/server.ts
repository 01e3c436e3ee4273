// Finds, starts and restarts mir-lsp.

import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { chosenSetting, SECTION, serverSettings } from "./settings";
import { messageOf, plain } from "./text";

export const LANGUAGE = "llvm-mir";
const SCHEMES = ["file", "untitled"];
const PATH_SETTING = `${SECTION}.server.path`;

export function isServed(document: vscode.TextDocument): boolean {
  return document.languageId === LANGUAGE && SCHEMES.includes(document.uri.scheme);
}

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("mir-lsp", { log: true });
  /** Takes the server's commands that code lenses and code actions name. */
  onCommand?: (command: string, argument: unknown) => Promise<void>;
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when earlier answers may no longer hold although no text has changed. */
  readonly onDidChange = this.changed.event;
  private client?: lsp.LanguageClient;
  private restarts = Promise.resolve();
  private readonly watcher = vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(PATH_SETTING)) {
      void this.restart();
    } else if (event.affectsConfiguration(SECTION)) {
      void this.sendSettings();
    }
  });

  constructor(private readonly extension: vscode.Uri) {}

  get state(): lsp.State {
    return this.client?.state ?? lsp.State.Stopped;
  }

  /** The user's choice, else the binary inside the extension, else the one on PATH. */
  get program(): string {
    const chosen = chosenSetting(PATH_SETTING);
    if (typeof chosen === "string" && chosen) {
      return chosen.replace(/^~(?=[/\\])/, os.homedir);
    }
    const name = process.platform === "win32" ? "mir-lsp.exe" : "mir-lsp";
    const bundled = vscode.Uri.joinPath(this.extension, "server", name).fsPath;
    return fs.existsSync(bundled) ? bundled : name;
  }

  restart(): Promise<void> {
    this.restarts = this.restarts.then(async () => {
      await this.stop();
      await this.start().catch((error: unknown) => void this.explainFailure(error));
      this.changed.fire();
    });
    return this.restarts;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  /** `document` goes as the `textDocument` of the parameters. */
  async ask<T>(method: string, document: vscode.TextDocument, more: object = {}): Promise<T | null> {
    const textDocument = { uri: document.uri.toString() };
    return this.running().sendRequest(method, { textDocument, ...more });
  }

  async execute<T>(command: string, argument: object, token?: vscode.CancellationToken): Promise<T | null> {
    const parameters = { command, arguments: [argument] };
    return (await this.running().sendRequest(lsp.ExecuteCommandRequest.type, parameters, token)) as T | null;
  }

  async sendSettings(): Promise<void> {
    if (this.client?.isRunning()) {
      const settings = { [SECTION]: serverSettings() };
      await this.client.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
      this.changed.fire();
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.watcher, this.changed, this.log).dispose();
  }

  private running(): lsp.LanguageClient {
    if (!this.client?.isRunning()) {
      throw new Error('The server is not running. Try "MIR: Restart Server".');
    }
    return this.client;
  }

  private async start(): Promise<void> {
    const command = this.program;
    // A relative path must not find a program of the workspace.
    const options = { cwd: os.homedir() };
    const { stdout: version } = await promisify(execFile)(command, ["--version"], {
      ...options,
      timeout: 20_000,
    });
    if (!version.startsWith("mir-lsp ")) {
      throw new Error("it is not mir-lsp");
    }
    this.log.info(`${command}: ${version.trim()}`);
    this.client = new lsp.LanguageClient(
      SECTION,
      "mir-lsp",
      { command, options },
      {
        documentSelector: SCHEMES.map((scheme) => ({ scheme, language: LANGUAGE })),
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        initializationOptions: serverSettings,
        middleware: {
          executeCommand: (name, [argument]) => this.onCommand?.(name, argument),
          workspace: { configuration: ({ items }) => items.map(serverSettings) },
        },
      },
    );
    this.client.onDidChangeState(() => this.changed.fire());
    this.client.onNotification(lsp.ShowMessageNotification.type, showMessage);
    await this.client.start();
  }

  private async explainFailure(error: unknown): Promise<void> {
    const causes: Record<string, string> = {
      ENOENT: "there is no such program",
      EACCES: "it is not executable",
    };
    const cause = causes[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error).trim();
    const message = `Cannot start ${this.program}: ${cause}. Set ${PATH_SETTING} to a mir-lsp built for this machine, or clear it to use the extension's own.`;
    this.log.error(message);
    if (await vscode.window.showErrorMessage(plain(message), "Open Settings")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
    }
  }
}

function showMessage({ type, message }: lsp.ShowMessageParams): void {
  if (type === lsp.MessageType.Error) {
    void vscode.window.showErrorMessage(plain(message));
  } else if (type === lsp.MessageType.Warning) {
    void vscode.window.showWarningMessage(plain(message));
  } else {
    void vscode.window.showInformationMessage(plain(message));
  }
}
