import * as vscode from "vscode";

export const SECTION = "mir-lsp";

/** The settings as the server takes them. */
export function serverSettings(): object {
  const all = JSON.parse(JSON.stringify(vscode.workspace.getConfiguration().get(SECTION))) as object;
  const tools = Object.fromEntries(
    ["llc", "updateMirTestChecks", "timeout"].map((key) => [key, machineSetting(`tools.${key}`)]),
  );
  return { ...all, tools };
}

/**
 * A value that no workspace can choose. VS Code applies the "machine" scope only to a setting's whole key,
 * so `get` would still see a workspace's `"mir-lsp.tools": { "llc": ... }`.
 */
export function machineSetting(key: string): unknown {
  const values = vscode.workspace.getConfiguration(SECTION).inspect(key);
  return values?.globalValue ?? values?.defaultValue;
}

/** For this workspace if there is one. `undefined` restores the default. */
export async function changeSetting(key: string, value: string | undefined): Promise<void> {
  const { Workspace, Global } = vscode.ConfigurationTarget;
  await vscode.workspace
    .getConfiguration(SECTION)
    .update(key, value, vscode.workspace.workspaceFolders ? Workspace : Global);
}
