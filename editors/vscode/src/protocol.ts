// What mir-lsp adds to LSP. docs/editors.md describes each message.

import type { Range } from "vscode-languageclient";

export interface Status {
  target: {
    backend: string;
    triple: string;
    cpu: string;
    attrs: string;
    origin: string;
    isFallback: boolean;
  } | null;
  /** How many more targets the RUN lines name. */
  otherTargets: number;
  llvm: string;
}

export interface TargetChoices {
  triples: string[];
  cpus: string[];
  llvm: string[];
}

export interface Graph {
  function: string;
  blocks: Block[];
  edges: Edge[];
  /** What the reader must know to trust the picture. */
  notes: string[];
}

export interface Block {
  label: string;
  lines: string[];
  mayRun: boolean;
  range: Range;
}

export interface Edge {
  from: number;
  to: number;
  label: string;
  mayRun: boolean;
}

export interface Pass {
  name: string;
  title: string;
}

export interface CommandArgument {
  uri: string;
  line?: number;
  pass?: string;
}

export interface Diff {
  title?: string;
  command?: string;
  functions: { name: string; before: string; after: string }[];
  messages?: string;
}

export interface Extract {
  text: string;
  messages?: string;
}
