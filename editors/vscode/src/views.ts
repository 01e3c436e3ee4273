// Shows texts that exist in no file.

import * as vscode from "vscode";
import type { Diff } from "./protocol";
import { LANGUAGE } from "./server";
import { plain } from "./text";

const SCHEME = "mir-diff";

export class Views implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
    }),
    // A tab in the background may close its document and ask for the text again.
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.length > 0) {
        this.forgetClosed();
      }
    }),
  );

  async showDiff(title: string, { functions }: Diff): Promise<void> {
    if (functions.length === 0) {
      void vscode.window.showInformationMessage(plain(`${title} changes nothing.`));
      return;
    }
    this.count += 1;
    const sides = (["before", "after"] as const).map((side) => {
      const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${this.count}/${side}.mir` });
      this.texts.set(uri.toString(), functions.map((changed) => changed[side]).join("\n"));
      return uri;
    });
    await vscode.commands.executeCommand("vscode.diff", ...sides, title);
  }

  async showText(content: string): Promise<void> {
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ language: LANGUAGE, content }),
    );
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private forgetClosed(): void {
    const inputs = vscode.window.tabGroups.all.flatMap((group) => group.tabs.map((tab) => tab.input));
    const diffs = inputs.filter((input) => input instanceof vscode.TabInputTextDiff);
    const open = new Set(diffs.flatMap((diff) => [diff.original.toString(), diff.modified.toString()]));
    for (const uri of this.texts.keys()) {
      // The newest diff may be on its way to the tab that it replaces.
      if (!open.has(uri) && !uri.startsWith(`${SCHEME}:/${this.count}/`)) {
        this.texts.delete(uri);
      }
    }
  }
}
