// Choosing a target or an LLVM version, and importing an LLVM build.

import * as os from "node:os";
import * as vscode from "vscode";
import type { Status, TargetChoices } from "./protocol";
import type { Server } from "./server";
import { changeSetting } from "./settings";

const AUTOMATIC = "Automatic";

export async function chooseTarget(server: Server, document: vscode.TextDocument): Promise<void> {
  const [status, choices] = await Promise.all([
    server.ask<Status>("mir-lsp/status", document),
    server.ask<TargetChoices>("mir-lsp/targetChoices", document),
  ]);
  if (!status || !choices) {
    return;
  }
  const { target } = status;
  // Most users want to name a target for the files that have none, not to overrule every RUN line.
  const isOwn = target && !target.isFallback;
  const group = isOwn ? "target" : "defaultTarget";
  const reach = isOwn ? "for every file of the workspace" : "for the files that name no target";
  const change = async (key: string, title: string, values: string[]): Promise<boolean> => {
    const value = await pickOrType(title, [AUTOMATIC, ...values]);
    if (value) {
      await changeSetting(key, value === AUTOMATIC ? undefined : value);
    }
    return Boolean(value);
  };
  const changeTriple = async (): Promise<void> => {
    if (await change(`${group}.triple`, `Triple ${reach}`, choices.triples)) {
      await changeSetting(`${group}.cpu`, undefined);
      await changeSetting(`${group}.attrs`, undefined);
    }
  };
  const chosen = await vscode.window.showQuickPick(
    [
      { label: "Triple", description: target?.triple, run: changeTriple },
      {
        label: "CPU",
        description: target?.cpu,
        run: () => change(`${group}.cpu`, `CPU ${reach}`, choices.cpus),
      },
      {
        label: "Features",
        description: target?.attrs,
        run: () => change(`${group}.attrs`, `Features, as for -mattr, ${reach}`, []),
      },
      {
        label: "LLVM version",
        description: status.llvm,
        run: () => change("llvm", "LLVM version", choices.llvm),
      },
      { label: "Import an LLVM build...", run: () => vscode.commands.executeCommand("mir.importTarget") },
    ],
    { placeHolder: "What to change" },
  );
  await chosen?.run();
}

export async function importTarget(server: Server): Promise<void> {
  const config = await vscode.window.showInputBox({
    title: "Import an LLVM build",
    prompt: "Its llvm-config, such as build/bin/llvm-config",
    value: "llvm-config",
    ignoreFocusOut: true,
  });
  if (!config) {
    return;
  }
  const source = await vscode.window.showInputBox({
    title: "Import an LLVM build",
    prompt: "Its source folder, for operand names and the definitions of opcodes. Leave empty to do without",
    ignoreFocusOut: true,
  });
  if (source === undefined) {
    return;
  }
  const command = ["target", "import", `--llvm-config=${config}`, ...(source ? [`--source=${source}`] : [])];
  const folder = vscode.workspace.workspaceFolders?.[0];
  const execution = new vscode.ProcessExecution(server.program, command, {
    cwd: folder?.uri.fsPath ?? os.homedir(),
  });
  const task = new vscode.Task(
    { type: "process" },
    folder ?? vscode.TaskScope.Workspace,
    "target import",
    "mir-lsp",
    execution,
    [],
  );
  const running = await vscode.tasks.executeTask(task);
  const listener = vscode.tasks.onDidEndTask((ended) => {
    if (ended.execution === running) {
      listener.dispose();
      void server.sendSettings();
    }
  });
}

/** A quick pick that also takes a value that is not on its list. */
function pickOrType(title: string, values: string[]): Promise<string | undefined> {
  const pick = vscode.window.createQuickPick();
  const offer = (typed: string): void => {
    pick.items = [...new Set([...values, typed])].filter(Boolean).map((label) => ({ label }));
  };
  pick.title = title;
  offer("");
  pick.onDidChangeValue(offer);
  return new Promise((resolve) => {
    pick.onDidAccept(() => {
      resolve(pick.selectedItems[0]?.label);
      pick.hide();
    });
    pick.onDidHide(() => {
      resolve(undefined);
      pick.dispose();
    });
    pick.show();
  });
}
