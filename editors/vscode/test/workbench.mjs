// A real VS Code (code-server) in Chromium, on loopback, with the packaged extension installed.
// `editors/test` sets CODE_SERVER, CHROMIUM and VSIX.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const PATIENCE = Number(process.env.PATIENCE_SECONDS ?? 90) * 1000;
const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.enablePreview": false,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "terminal.integrated.gpuAcceleration": "off",
  "editor.minimap.enabled": false,
  "editor.hover.above": false,
  "editor.cursorBlinking": "solid",
  "editor.fontFamily": "DejaVu Sans Mono, monospace",
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "window.autoDetectColorScheme": true,
};
const BROWSER_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-first-run",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export function required(name) {
  return process.env[name] ?? assert.fail(`${name} is not set; run editors/test`);
}

/** Repeats `attempt` until it no longer throws. */
export async function eventually(attempt) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await sleep(200);
    }
  }
}

/** For keys that are lost if the focus moves. A new try drops the one under way, so each gets more time. */
async function insistently(attempt) {
  let timeout = 1500;
  return eventually(() => attempt({ timeout: (timeout *= 2) }));
}

export class Workbench {
  home = fs.mkdtempSync(path.join(os.tmpdir(), "mir-vscode-"));
  folder = path.join(this.home, "tests d'été");

  /** Opens `folder`, which is not trusted. */
  async start() {
    this.write("data/User/settings.json", JSON.stringify(QUIET_SETTINGS));
    const port = await this.startCodeServer();
    this.browser = await chromium.launch({ executablePath: required("CHROMIUM"), args: BROWSER_FLAGS });
    const deviceScaleFactor = process.env.SCREENSHOTS ? 1.5 : 1;
    this.page = await this.browser.newPage({ viewport: { width: 1280, height: 760 }, deviceScaleFactor });
    this.page.setDefaultTimeout(PATIENCE);
    await this.page.goto(`http://127.0.0.1:${port}/?folder=${encodeURIComponent(this.folder)}`);
    await this.page.locator(".explorer-item").first().waitFor();
    await this.command("View: Close Primary Side Bar");
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async startCodeServer() {
    const program = required("CODE_SERVER");
    // code-server needs the Node.js that came with it, and would ask a public gallery for extensions.
    const env = {
      HOME: this.home,
      PATH: `${path.dirname(program)}:${process.env.PATH}`,
      EXTENSIONS_GALLERY: "{}",
      LANG: "C.UTF-8",
    };
    const folders = ["--user-data-dir", `${this.home}/data`, "--extensions-dir", `${this.home}/extensions`];
    execFileSync(program, [...folders, "--install-extension", required("VSIX")], { env });
    const flags = [
      "--auth=none",
      "--bind-addr=127.0.0.1:0",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    this.server = spawn(program, [...folders, ...flags], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    // An interrupted run must not leave the server behind.
    for (const signal of ["SIGINT", "SIGTERM"]) {
      process.once(signal, () => this.stop().finally(() => process.exit(1)));
    }
    for await (const line of readline.createInterface(this.server.stdout)) {
      const port = line.match(/listening on http:\S+:(\d+)/)?.[1];
      if (port) {
        this.server.stdout.resume();
        return port;
      }
    }
    assert.fail("code-server ended before it listened");
  }

  write(file, text) {
    const whole = path.resolve(this.home, file);
    fs.mkdirSync(path.dirname(whole), { recursive: true });
    fs.writeFileSync(whole, text);
  }

  /** The language servers that this VS Code has started. */
  serverIds() {
    const listing = execFileSync("ps", ["-eo", "pid=,args="], { encoding: "utf8" }).split("\n");
    return listing
      .filter((line) => line.includes(`${this.home}/extensions/`) && line.endsWith("server/mir-lsp"))
      .map((line) => parseInt(line));
  }

  async command(title) {
    await this.prompt("F1");
    await this.pick(title, `>${title}`);
  }

  /** Opens the quick input with `key`. */
  async prompt(key) {
    await insistently(async (limit) => {
      await this.page.keyboard.press(key);
      await this.page.locator(".quick-input-box input:focus").waitFor(limit);
    });
  }

  /** Chooses the entry of the open quick pick that starts with `label`. */
  async pick(label, typed = label) {
    await this.page.locator(".quick-input-box input").fill(typed);
    const start = new RegExp(`^${label.replace(/[.+()]/g, "\\$&")}`);
    await this.page.locator(".quick-input-list .label-name").filter({ hasText: start }).first().click();
  }

  /** Waits for the quick pick or input box that says `words`. */
  async asked(words) {
    const widget = this.page.locator(".quick-input-widget:visible");
    await widget.getByText(words).or(widget.getByPlaceholder(words)).first().waitFor();
  }

  async open(name) {
    await this.prompt("Control+p");
    await this.pick(name);
    await this.page.locator(".tab.active").filter({ hasText: name }).waitFor();
    await this.shows(".statusbar", /· LLVM \d/);
  }

  /** Drops every edit and closes every editor and notification. */
  async reset() {
    await this.page.keyboard.press("Escape");
    for (let tabs = await this.page.locator(".tab").count(); tabs > 0; tabs--) {
      await this.command("View: Revert and Close Editor");
      await eventually(async () => assert((await this.page.locator(".tab").count()) < tabs));
    }
    if (await this.page.locator(".notification-toast").count()) {
      await this.command("Notifications: Clear All Notifications");
    }
  }

  async goTo(line, column = 1) {
    const place = new RegExp(`Ln ${line}, Col ${column}\\b`);
    await insistently(async (limit) => {
      await this.page.keyboard.press("Escape");
      await this.page.locator(".tab.active .label-name").first().click(limit);
      await this.page.keyboard.press("Control+g");
      await this.page.locator(".quick-input-box input").fill(`:${line}:${column}`, limit);
      await this.page.keyboard.press("Enter");
      await this.page.locator(".statusbar-item", { hasText: place }).waitFor(limit);
    });
  }

  /** The first hovers may come before the server has the file. */
  async hover(line, column, expected) {
    await this.goTo(line, column);
    return insistently(async (limit) => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+k");
      await this.page.keyboard.press("Control+i");
      const hover = this.page.locator(".monaco-hover:visible").filter({ hasText: expected }).first();
      await hover.waitFor(limit);
      return hover;
    });
  }

  async text(selector) {
    const texts = await this.page.locator(selector).allInnerTexts();
    return texts.join("\n").replaceAll("\u00a0", " ");
  }

  async shows(selector, pattern) {
    await eventually(async () => assert.match(await this.text(selector), pattern));
  }

  /** Saves a picture in a light and a dark theme, if SCREENSHOTS names a folder. A new theme closes hovers. */
  async screenshot(name, reopen) {
    for (const colorScheme of process.env.SCREENSHOTS ? ["dark", "light"] : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(`.monaco-workbench.${colorScheme === "dark" ? "vs-dark" : "vs"}`).waitFor();
      await sleep(2000);
      if (reopen) {
        await reopen();
        await sleep(2000);
      }
      await this.page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
    }
  }
}
