// The web view: shows what the extension sends, zooms, and reports clicks.

import type { FromView, ToView } from "../messages";
import { draw, type Drawing } from "./draw";

/** Below this a graph that is too wide scrolls instead, so that its text stays readable. */
const SMALLEST_AUTOMATIC_SCALE = 0.7;
const ZOOM_STEP = 1.25;

const extension = acquireVsCodeApi();
const area = find("main");
let shown: { key: string; drawing?: Drawing } = { key: "" };
let currentBlock = -1;
/** Until the user zooms, the graph fits the panel's width. */
let chosenScale: number | undefined;

window.addEventListener("message", ({ data }: MessageEvent<ToView>) => show(data));
window.addEventListener("resize", resize);
find("#smaller").addEventListener("click", () => zoom(scale() / ZOOM_STEP));
find("#larger").addEventListener("click", () => zoom(scale() * ZOOM_STEP));
find("#fit").addEventListener("click", () => zoom(Math.min(1, fitting("width"), fitting("height"))));
area.addEventListener(
  "wheel",
  (event) => {
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      zoom(scale() * ZOOM_STEP ** (-event.deltaY / 100));
    }
  },
  { passive: false },
);
send({ kind: "ready" });

function show({ graph, current }: ToView): void {
  find("#notes").textContent = graph ? graph.notes.join(" ") : "Put the cursor in a function.";
  // Most edits only move the blocks in the file, and layout is the costly part.
  const key = JSON.stringify(graph, (name, value: unknown) => (name === "range" ? undefined : value));
  if (key !== shown.key) {
    const drawing = graph?.blocks.length ? draw(graph, (block) => send({ kind: "jump", block })) : undefined;
    shown = { key, drawing };
    currentBlock = -1;
    area.replaceChildren(drawing?.picture ?? "");
    resize();
  }
  if (current !== currentBlock) {
    shown.drawing?.blocks[currentBlock]?.classList.remove("current");
    shown.drawing?.blocks[current]?.classList.add("current");
    shown.drawing?.blocks[current]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    currentBlock = current;
  }
}

function scale(): number {
  return chosenScale ?? Math.max(SMALLEST_AUTOMATIC_SCALE, Math.min(1, fitting("width")));
}

function fitting(side: "width" | "height"): number {
  return (side === "width" ? area.clientWidth : area.clientHeight) / (shown.drawing?.[side] ?? 1);
}

/** Keeps the middle of the panel where it is. */
function zoom(wanted: number): void {
  const [left, top] = [area.scrollLeft + area.clientWidth / 2, area.scrollTop + area.clientHeight / 2];
  const before = scale();
  chosenScale = Math.max(0.01, Math.min(4, wanted));
  resize();
  const factor = chosenScale / before;
  area.scrollTo(left * factor - area.clientWidth / 2, top * factor - area.clientHeight / 2);
}

function resize(): void {
  const { drawing } = shown;
  drawing?.picture.setAttribute("width", String(Math.floor(drawing.width * scale())));
  drawing?.picture.setAttribute("height", String(Math.floor(drawing.height * scale())));
}

function send(message: FromView): void {
  extension.postMessage(message);
}

function find(selector: string): HTMLElement {
  const element = document.querySelector<HTMLElement>(selector);
  if (!element) {
    throw new Error(`the page has no ${selector}`);
  }
  return element;
}
