// The commands of the palette, and those that the server's lenses and actions name.

import * as vscode from "vscode";
import type { GraphPanel } from "./graph/panel";
import type { CommandArgument, Diff, Extract, Pass } from "./protocol";
import { isServed, type Server } from "./server";
import { chooseTarget, importTarget } from "./target";
import { messageOf, plain } from "./text";
import type { Views } from "./views";

const RUN_PROGRAMS = ["mir-lsp.runPass", "mir-lsp.updateChecks"];

export function registerCommands(server: Server, views: Views, graph: GraphPanel): vscode.Disposable[] {
  const run = (command: string, argument: CommandArgument): Promise<void> =>
    runOnServer(server, views, command, argument);
  const runWithPass = async (list: string, command: string): Promise<void> => {
    const uri = activeEditor().document.uri.toString();
    const pass = await choosePass((await server.execute<Pass[]>(list, { uri })) ?? []);
    if (pass) {
      await run(command, { uri, pass });
    }
  };
  const here = (): CommandArgument => ({ uri: activeEditor().document.uri.toString() });
  const atCursor = (): CommandArgument => ({ ...here(), line: activeEditor().selection.active.line });

  const commands: Record<string, () => unknown> = {
    "mir.showGraph": () => graph.show(activeEditor()),
    "mir.previewRewrite": () => runWithPass("mir-lsp.listRewrites", "mir-lsp.previewRewrite"),
    "mir.applyRewrite": () => runWithPass("mir-lsp.listRewrites", "mir-lsp.applyRewrite"),
    "mir.runLlc": () => run("mir-lsp.runPass", here()),
    "mir.runLlcPass": () => runWithPass("mir-lsp.listPasses", "mir-lsp.runPass"),
    "mir.updateChecks": () => run("mir-lsp.updateChecks", here()),
    "mir.dumpDiff": () => run("mir-lsp.dumpDiff", atCursor()),
    "mir.dumpExtract": () => run("mir-lsp.dumpExtract", atCursor()),
    "mir.chooseTarget": () => chooseTarget(server, activeEditor().document),
    "mir.importTarget": () => {
      requireTrust();
      return importTarget(server);
    },
    "mir.restart": () => server.restart(),
    "mir.showLog": () => server.log.show(true),
  };
  server.onCommand = (command, argument) =>
    reportingFailure(server, () => run(command, argument as CommandArgument));
  return Object.entries(commands).map(([name, work]) =>
    vscode.commands.registerCommand(name, () => reportingFailure(server, work)),
  );
}

async function runOnServer(
  server: Server,
  views: Views,
  command: string,
  argument: CommandArgument,
): Promise<void> {
  const runsProgram = RUN_PROGRAMS.includes(command);
  if (runsProgram) {
    requireTrust();
  }
  const location = runsProgram ? vscode.ProgressLocation.Notification : vscode.ProgressLocation.Window;
  const result = await vscode.window.withProgress(
    { location, title: "mir-lsp is working", cancellable: true },
    (_, token) =>
      server.execute<Diff | Extract>(command, { ...argument, show: false }, token).catch((error: unknown) => {
        if (!token.isCancellationRequested) {
          throw error;
        }
      }),
  );
  if (!result) {
    return;
  }
  if (result.messages) {
    server.log.warn(result.messages);
    void offerLog(server, vscode.window.showWarningMessage(plain(result.messages), "Show Log"));
  }
  if ("functions" in result) {
    await views.showDiff(result.title ?? argument.pass ?? "llc", result);
  } else {
    await views.showText(result.text);
  }
}

async function choosePass(passes: Pass[]): Promise<string | undefined> {
  if (passes.length === 0) {
    throw new Error("No pass is known for this file's target.");
  }
  const items = passes.map(({ name, title }) => ({ label: name, description: title }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Pass", matchOnDescription: true }))?.label;
}

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isServed(editor.document)) {
    throw new Error("This command works in a MIR file or a pass dump.");
  }
  return editor;
}

function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Error("This runs a program, which needs a trusted workspace.");
  }
}

async function reportingFailure(server: Server, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    server.log.error(messageOf(error));
    void offerLog(server, vscode.window.showErrorMessage(plain(messageOf(error)), "Show Log"));
  }
}

async function offerLog(server: Server, choice: Thenable<string | undefined>): Promise<void> {
  if (await choice) {
    server.log.show(true);
  }
}
