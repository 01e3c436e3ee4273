// The packaged extension in a real VS Code. The tests share one window, which is untrusted until one trusts it.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, afterEach, before, test } from "node:test";
import { eventually, required, Workbench } from "./workbench.mjs";

const EDITOR = ".editor-instance .view-lines";
const [BEFORE, AFTER] = [".editor.original .view-lines", ".editor.modified .view-lines"];
const [STATUS, TOASTS] = [".statusbar", ".notifications-toasts"];
const LOW_BYTE = /(0{8}[ _]?){3}\?{8}/;

const samples = path.join(import.meta.dirname, "../../samples");
const manifest = JSON.parse(fs.readFileSync(path.join(import.meta.dirname, "../package.json"), "utf8"));
const code = new Workbench();
const planted = path.join(code.folder, "planted");
const tools = {
  "mir-lsp.tools.llc": required("LLC"),
  "mir-lsp.tools.updateMirTestChecks": path.join(samples, "update-checks"),
};
const setMachineSettings = (more) =>
  code.write("data/Machine/settings.json", JSON.stringify({ ...tools, ...more }));
const press = (key) => code.page.keyboard.press(key);
const type = (text) => code.page.keyboard.type(text);

before(async () => {
  fs.cpSync(samples, code.folder, { recursive: true });
  fs.writeFileSync(planted, `#!/bin/sh\ntouch "$0.ran"\n`, { mode: 0o755 });
  const workspaceSettings = { "mir-lsp.server": { path: planted }, "mir-lsp.tools": { llc: planted } };
  code.write(path.join(code.folder, ".vscode/settings.json"), JSON.stringify(workspaceSettings));
  setMachineSettings({});
  await code.start();
});
afterEach(async ({ name, passed }) => {
  if (!passed) {
    await code.screenshot(`failed ${name}`);
  }
  await code.reset();
});
after(() => code.stop());

test("a slip gets a diagnostic", async () => {
  await code.open("lanes.mir");
  await code.goTo(15, 23);
  await type("D");
  await code.page.locator(".squiggly-error").waitFor();
  await code.hover(15, 20, /unknown-opcode/);
  await code.screenshot("diagnostic");
});

test("hovers show lanes and bits", async () => {
  await code.open("lanes.mir");
  await code.hover(15, 6, LOW_BYTE);
  // A hover gets a quarter of the window's height.
  const size = code.page.viewportSize();
  await code.page.setViewportSize({ ...size, height: 1800 });
  const hoverTuple = () => code.hover(16, 6, /0xcf[^]*0x3f[^]*undef %1/);
  await hoverTuple();
  await code.screenshot("hover", hoverTuple);
  await code.page.setViewportSize(size);
});

test("inlay hints show, and the server takes every setting without a restart", async () => {
  const declared = Object.entries(manifest.contributes.configuration.properties);
  const chosen = declared.map(([key, it]) => [key, it.type === "boolean" ? false : it.default]);
  await code.open("lanes.mir");
  await code.shows(EDITOR, /16 to 287/);
  await code.screenshot("hints");
  setMachineSettings(Object.fromEntries(chosen));
  await eventually(async () => assert.doesNotMatch(await code.text(EDITOR), /16 to 287/));
  assert.equal(await code.text(TOASTS), "");
  setMachineSettings({});
  await code.shows(EDITOR, /16 to 287/);
});

test("an opcode completes with its operands", async () => {
  await code.open("lanes.mir");
  await code.goTo(17);
  await press("End");
  await press("Enter");
  await type("%7:vgpr_32 = V_BFREV_B32_e3");
  await press("Control+Space");
  await code.shows(".suggest-widget .focused", /V_BFREV_B32_e32/);
  await code.screenshot("completion");
  await press("Enter");
  await code.shows(EDITOR, /V_BFREV_B32_e32 .*implicit \$exec/);
});

test("a code action applies a rewrite", async () => {
  await code.open("lanes.mir");
  await code.hover(16, 6, /vreg_128/);
  await press("Control+Shift+r");
  await code.page.locator(".action-widget .monaco-list-row.action").first().waitFor();
  await press("Enter");
  await code.shows(EDITOR, /undef %1/);
});

test("a pass is previewed side by side, then applied", async () => {
  await code.open("lanes.mir");
  await code.command("MIR: Preview a Pass");
  await code.asked("Pass");
  await code.pick("detect-dead-lanes");
  await code.shows(AFTER, /undef %1/);
  await code.shows(BEFORE, /sub1, %1/);
  await code.screenshot("preview");
  await code.open("lanes.mir");
  await code.command("MIR: Apply a Pass");
  await code.asked("Pass");
  await code.pick("detect-dead-lanes");
  await code.shows(EDITOR, /dead %1/);
});

test("the graph greys what never runs, jumps on a click and follows edits", async () => {
  await code.open("branches.mir");
  await code.goTo(24);
  await code.command("MIR: Show Control-Flow Graph");
  const view = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const labels = (selector) => view.locator(`${selector} .label`).allTextContents();
  const showsLabels = (selector, expected) =>
    eventually(async () => assert.deepEqual(await labels(selector), expected));
  await showsLabels(".block", [
    "bb.0.entry",
    "bb.1.loop",
    "bb.2.<img src=x> [a](b)",
    "bb.3.trap",
    "bb.4.exit",
  ]);
  assert.equal(await view.locator("img, a").count(), 0);
  await showsLabels(".never", ["bb.3.trap"]);
  await code.screenshot("graph");

  await view.locator(".block", { hasText: "bb.4.exit" }).click();
  await code.shows(STATUS, /Ln 46, Col 3/);
  await showsLabels(".current", ["bb.4.exit"]);

  // The loop leaves at most 1, which is always below 90.
  await code.goTo(36, 32);
  await type("9");
  await showsLabels(".never", ["bb.4.exit"]);
});

test("a name like HTML or a link stays text in a hover", async () => {
  await code.open("branches.mir");
  const hover = await code.hover(35, 4, /predecessor/i);
  assert.equal(await hover.locator("img").count(), 0);
  assert.equal(await hover.getByRole("link", { name: "a", exact: true }).count(), 0);
});

test("the status item shows the target and changes the LLVM version", async () => {
  await code.open("lanes.mir");
  const change = async (choice, expected) => {
    await code.page.locator(".statusbar-item", { hasText: "AMDGPU gfx1100 · LLVM" }).click();
    await code.asked("What to change");
    await code.pick("LLVM version");
    await code.asked("Automatic");
    await code.pick(choice);
    await code.shows(STATUS, expected);
  };
  await change("19", /LLVM 19/);
  await change("Automatic", /LLVM 22/);
});

test("a dump has hovers, a diff for each pass, and gives a test", async () => {
  await code.open("passes.mirlog");
  await code.hover(20, 4, LOW_BYTE);
  await code.screenshot("dump");
  await code.command("MIR: Dump: Show What This Pass Changed");
  await code.shows(BEFORE, /MOVi32imm/);
  await code.open("passes.mirlog");
  await code.command("MIR: Dump: Extract");
  await code.shows(EDITOR, /# RUN: llc/);
});

test("a new buffer takes a snippet and is checked", async () => {
  await code.command("File: New Untitled Text File");
  await code.command("Snippets: Fill File with Snippet");
  await code.asked("Select a snippet");
  await code.pick("test-amdgpu");
  await code.shows(STATUS, /AMDGPU gfx1100/);
  await press("Escape");
  await code.goTo(11, 5);
  await type("NO_SUCH_OPCODE ");
  await code.page.locator(".squiggly-error").waitFor();
  await press("Control+/");
  await code.shows(EDITOR, /; NO_SUCH_OPCODE/);
});

test("a crashed server restarts", async () => {
  await code.open("lanes.mir");
  const [crashed] = code.serverIds();
  process.kill(crashed, "SIGKILL");
  await eventually(() => assert(code.serverIds().some((id) => id !== crashed)));
  await code.hover(15, 6, LOW_BYTE);
});

test("a server that cannot start is explained, and the setting applies at once", async () => {
  await code.open("lanes.mir");
  setMachineSettings({ "mir-lsp.server.path": "/no/such/mir-lsp" });
  await code.shows(TOASTS, /Cannot start \/no\/such\/mir-lsp: there is no such program/);
  await code.screenshot("no-server");
  setMachineSettings({});
  await code.hover(15, 6, LOW_BYTE);
});

test("llc runs only in a trusted workspace, and never one that the workspace names", async () => {
  const lens = code.page.locator(".codelens-decoration a:visible").first();
  await code.open("lanes.mir");
  await lens.click();
  await code.shows(TOASTS, /needs a trusted workspace/);

  await code.command("Workspaces: Manage Workspace Trust");
  await code.page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await code.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor({ state: "hidden" });
  await press("Escape");
  await code.open("lanes.mir");
  await lens.click();
  await code.shows(AFTER, /undef %1/);
  assert(!fs.existsSync(`${planted}.ran`));
});

test("CHECK lines are updated", async () => {
  await code.open("lanes.mir");
  await code.command("MIR: Update CHECK Lines");
  await code.shows(EDITOR, /# CHECK: updated/);
});

test("an import shows its output", async () => {
  await code.open("lanes.mir");
  await code.command("MIR: Import an LLVM Build");
  await code.asked("Its llvm-config");
  await code.page.locator(".quick-input-box input").fill("/no such/llvm-config");
  await press("Enter");
  await code.asked("Its source folder");
  await press("Enter");
  await code.shows(".xterm-rows", /mir-lsp: .*\/no such\/llvm-config/);
});
