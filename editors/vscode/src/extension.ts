import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { GraphPanel } from "./graph/panel";
import { Server } from "./server";
import { StatusItem } from "./status";
import { Views } from "./views";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const views = new Views();
  const server = new Server(context.extensionUri);
  const graph = new GraphPanel(context.extensionUri, server);
  context.subscriptions.push(
    views,
    server,
    graph,
    new StatusItem(server),
    ...registerCommands(server, views, graph),
  );
  running = server;
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
