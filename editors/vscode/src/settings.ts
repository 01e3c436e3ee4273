import * as vscode from "vscode";
import manifest from "../package.json";

export const SECTION = "mir-lsp";
const DECLARED: Record<string, { scope?: string; type: string }> =
  manifest.contributes.configuration.properties;

/** As the server takes them. Defaults are left out, since they would overrule `mir-lsp.toml`. */
export function serverSettings(): object {
  const settings: Record<string, unknown> = {};
  for (const key of Object.keys(DECLARED)) {
    const value = chosenSetting(key);
    const [, group = "", name] = key.split(".");
    if (value !== undefined) {
      settings[group] = name ? Object.assign(settings[group] ?? {}, { [name]: value }) : value;
    }
  }
  return settings;
}

/** `undefined` unless the user has set it. */
export function chosenSetting(key: string): unknown {
  const configuration = vscode.workspace.getConfiguration();
  const values = configuration.inspect(key);
  // VS Code applies the scope only to a whole key: `get` would see a workspace's `"mir-lsp.tools": { "llc": ... }`.
  if (DECLARED[key]?.scope === "machine") {
    return values?.globalValue;
  }
  return (values?.workspaceValue ?? values?.globalValue) === undefined ? undefined : configuration.get(key);
}

/** For this workspace if there is one. `undefined` restores the default. */
export async function changeSetting(key: string, value: string | undefined): Promise<void> {
  const { Workspace, Global } = vscode.ConfigurationTarget;
  await vscode.workspace
    .getConfiguration(SECTION)
    .update(key, value, vscode.workspace.workspaceFolders ? Workspace : Global);
}
