// Lays a graph out with dagre and builds its SVG. Names from the file only ever become text nodes.

import {
  type EdgeLabel,
  Graph as Layout,
  type GraphLabel,
  layout,
  type NodeLabel,
  type Point,
} from "@dagrejs/dagre";
import type { Block, Edge, Graph } from "../../protocol";

const FONT_SIZE = 12;
const LINE_HEIGHT = 17;
const PADDING = 8;
const ARROW_LENGTH = 8;
const LOOP_REACH = 26;

export interface Drawing {
  picture: SVGElement;
  blocks: SVGElement[];
  width: number;
  height: number;
}

export function draw(graph: Graph, jump: (block: number) => void): Drawing {
  const widthOf = textMeasure();
  const places = new Layout<GraphLabel, NodeLabel, EdgeLabel>();
  places.setGraph({ nodesep: 24, ranksep: 36, marginx: 16, marginy: 12 });
  graph.blocks.forEach(({ label, lines }, index) => {
    const width = Math.max(...[label, ...lines].map(widthOf)) + 2 * PADDING;
    places.setNode(String(index), { width, height: (lines.length + 1) * LINE_HEIGHT + PADDING });
  });
  for (const { from, to, label } of graph.edges) {
    const width = widthOf(label) + (from === to ? LOOP_REACH : 0);
    places.setEdge(String(from), String(to), width > 0 ? { width, height: FONT_SIZE, labeloffset: 5 } : {});
  }
  layout(places);

  const { width = 0, height = 0 } = places.graph();
  const edges = graph.edges.map((edge) => {
    const [from, to] = [String(edge.from), String(edge.to)];
    return drawEdge(
      edge,
      from === to ? selfLoop(places.node(from), widthOf(edge.label)) : places.edge(from, to),
    );
  });
  const blocks = graph.blocks.map((block, index) =>
    drawBlock(block, places.node(String(index)), () => jump(index)),
  );
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "font-size": FONT_SIZE },
    ...edges,
    ...blocks,
  );
  return { picture, blocks, width, height };
}

function drawBlock({ label, lines, mayRun }: Block, place: NodeLabel, jump: () => void): SVGElement {
  const { x = 0, y = 0, width, height } = place;
  const texts = [label, ...lines].map((line, row) =>
    svg("text", { x: PADDING, y: (row + 1) * LINE_HEIGHT, class: row === 0 ? "label" : "line" }, line),
  );
  const group = svg(
    "g",
    {
      class: mayRun ? "block" : "block never",
      transform: `translate(${x - width / 2} ${y - height / 2})`,
      tabindex: 0,
      role: "link",
    },
    svg("title", {}, mayRun ? label : `${label} never runs`),
    svg("rect", { width, height, rx: 4 }),
    ...texts,
  );
  group.addEventListener("click", jump);
  group.addEventListener("keydown", ({ key }) => key === "Enter" && jump());
  return group;
}

function drawEdge({ label, mayRun }: Edge, { points = [], x = 0, y = 0 }: EdgeLabel): SVGElement {
  const group = svg("g", { class: mayRun ? "edge" : "edge never" }, svg("path", { d: curve(points) }));
  const [from, tip] = points.slice(-2);
  if (from && tip) {
    const degrees = (Math.atan2(tip.y - from.y, tip.x - from.x) * 180) / Math.PI;
    const corners = `0,0 ${-ARROW_LENGTH},-3.5 ${-ARROW_LENGTH},3.5`;
    group.append(
      svg("polygon", { points: corners, transform: `translate(${tip.x} ${tip.y}) rotate(${degrees})` }),
    );
  }
  if (label) {
    group.append(svg("text", { x, y }, label));
  }
  return group;
}

/** dagre leaves room for such an edge on the block's right, but its points are no loop. */
function selfLoop({ x = 0, y = 0, width }: NodeLabel, labelWidth: number): EdgeLabel {
  const side = x + width / 2;
  const far = side + LOOP_REACH;
  const points = [
    { x: side, y: y + 10 },
    { x: far, y: y + 10 },
    { x: far, y: y - 10 },
    { x: side, y: y - 10 },
  ];
  return { points, x: far + 4 + labelWidth / 2, y };
}

/** Through the first and last points, rounding the corners between them. */
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) {
      return `${index === 0 ? "M" : "L"}${x} ${y}`;
    }
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return steps.join(" ");
}

function textMeasure(): (text: string) => number {
  const canvas = document.createElement("canvas").getContext("2d");
  if (!canvas) {
    throw new Error("cannot measure text");
  }
  canvas.font = `bold ${FONT_SIZE}px ${getComputedStyle(document.body).getPropertyValue("--vscode-editor-font-family")}`;
  return (text) => canvas.measureText(text).width;
}

function svg(
  name: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, String(value));
  }
  element.append(...children);
  return element;
}
