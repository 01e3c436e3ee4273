// The grammar, read by VS Code's own TextMate engine.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (file) => fs.readFileSync(new URL(file, import.meta.url));
await oniguruma.loadWASM(read("../node_modules/vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(read("../language/mir.tmLanguage.json")),
});
const grammar = await registry.loadGrammar("source.llvm-mir");

/** `expected` gives, for the first place of each text, the start of its innermost scope. */
function check(text, expected) {
  const scopes = [];
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    for (let column = 0; column <= line.length; column++) {
      scopes.push(tokens.findLast((token) => token.startIndex <= column).scopes.at(-1));
    }
    state = ruleStack;
  }
  const found = Object.entries(expected).map(([words, scope]) => {
    const actual = scopes[text.indexOf(words)];
    return [words, actual?.startsWith(scope) ? scope : actual];
  });
  assert.deepEqual(Object.fromEntries(found), expected);
}

test("RUN and CHECK lines", () => {
  check(read("../../samples/lanes.mir").toString(), {
    RUN: "keyword.control.lit",
    "-mcpu": "entity.other.attribute-name",
    "%s ": "variable.other.substitution",
    "CHECK-LABEL": "keyword.other.filecheck",
    "name: pick_stride\n    %0": "comment.line.semicolon",
  });
});

test("fields, the IR module and bodies", () => {
  check(read("../../samples/branches.mir").toString(), {
    define: "storage.type",
    "@count": "entity.name.namespace.global",
    "br label": "keyword.control.instruction",
    "loop:": "keyword.control.label",
    "count\ntracks": "entity.name.function",
    tracksRegLiveness: "entity.name.tag",
    "true\n": "constant.language",
    "bb.1.loop": "keyword.control.label",
    successors: "entity.name.tag",
    "0x70000000": "constant.numeric",
    G_LSHR: "entity.name.function.opcode",
    G_BRCOND: "entity.name.function.opcode",
    $w0: "variable.other.property",
    s32: "entity.name.type",
    "implicit ": "storage.modifier",
  });
});

test("a lone instruction, as in a hover", () => {
  check("dead %1.sub0:gpr = frame-setup tADDi3 killed $r0, 14 /* CC::al */ :: (load (s32) from %stack.0)", {
    dead: "storage.modifier",
    sub0: "variable.other.enummember",
    gpr: "entity.name.type.class",
    "frame-setup": "storage.modifier",
    tADDi3: "entity.name.function.opcode",
    "CC::al": "comment.block",
    load: "keyword.other",
    "%stack.0": "variable.other.constant",
  });
});

test("an unclosed string or comment ends with its line", () => {
  check('body: |\n  bb.0:\n    INLINEASM &"nop\n    A /* x\n    RET\n...\nname: g', {
    RET: "entity.name.function.opcode",
    name: "entity.name.tag",
  });
});

test("dumps", () => {
  check(read("../../samples/passes.mirlog").toString().replace("  $w0 =", "48B\t  $w0 ="), {
    "IR Dump": "markup.heading",
    low_byte: "entity.name.function",
    ANDWri: "entity.name.function.opcode",
    "48B": "comment.other.slot-index",
    "Remove dead": "markup.heading",
  });
});
