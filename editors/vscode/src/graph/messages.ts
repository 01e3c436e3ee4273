// Between the extension and the graph's web view.

import type { Graph } from "../protocol";

export interface ToView {
  /** `null` where the cursor is in no function. */
  graph: Graph | null;
  /** The block that holds the cursor, or -1. */
  current: number;
}

export type FromView = { kind: "ready" } | { kind: "jump"; block: number };
