// Builds the .vsix with the server inside.
//   npm run package -- [--server BINARY] [--target PLATFORM] [--out FILE]

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import esbuild from "esbuild";

const here = import.meta.dirname;
const inside = (...parts) => path.join(here, ...parts);
// npm starts a script in the package's folder, which need not be where the user typed the paths.
const given = (file) => path.resolve(process.env.INIT_CWD ?? ".", file);

const { values: options } = parseArgs({
  options: {
    server: { type: "string" },
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string" },
  },
});

const server = options.server ? given(options.server) : buildServer();
for (const folder of ["dist", "server"]) {
  fs.rmSync(inside(folder), { recursive: true, force: true });
}
fs.cpSync(server, inside("server", options.target.startsWith("win32") ? "mir-lsp.exe" : "mir-lsp"), {
  dereference: true,
});
fs.copyFileSync(inside("../../LICENSE"), inside("LICENSE"));
await bundle();
await createVSIX({
  cwd: here,
  target: options.target,
  packagePath: options.out ? given(options.out) : inside(`mir-lsp-${options.target}.vsix`),
  dependencies: false,
  allowMissingRepository: true,
});

function buildServer() {
  const build = [
    "build",
    "--release",
    "--locked",
    "--package=mir-lsp",
    "--message-format=json-render-diagnostics",
  ];
  const output = execFileSync("cargo", build, {
    cwd: here,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const messages = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return messages.findLast((message) => message.executable).executable;
}

async function bundle() {
  const shared = { absWorkingDir: here, bundle: true, minify: true, metafile: true, outdir: "dist" };
  const builds = await Promise.all([
    esbuild.build({ ...shared, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
    esbuild.build({ ...shared, entryPoints: ["src/graph/view/graph.ts", "src/graph/view/graph.css"] }),
  ]);
  const inputs = builds.flatMap((build) => Object.keys(build.metafile.inputs));
  const libraries = new Set(
    inputs.flatMap((input) => input.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
  );
  fs.writeFileSync(inside("dist/THIRD-PARTY.txt"), [...libraries].map(licence).join("\n\n"));
}

function licence(library) {
  const file = fs.readdirSync(inside(library)).find((name) => /^licen[cs]e/i.test(name));
  return `${library.split("node_modules/").pop()}\n\n${fs.readFileSync(inside(library, file), "utf8")}`;
}
