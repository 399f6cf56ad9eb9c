import {
  Graph,
  layout,
  type EdgeLabel,
  type GraphLabel,
  type NodeLabel,
  type Point,
} from "@dagrejs/dagre";
import type { ModeEdge, ModeGraph } from "../trace/format";
import { el, svg } from "../ui/dom";
import { canvasFont } from "../ui/theme";

const FONT = 12;
const LINE = 15;
const GUARD_COLUMNS = 18;
const MARGIN = 8;

function textWidth(text: string): number {
  const context = el("canvas").getContext("2d")!;
  context.font = canvasFont(FONT);
  return context.measureText(text).width;
}

/** Breaks a guard into short lines, at spaces. */
function wrap(text: string): string[] {
  return text.match(new RegExp(`\\S.{0,${GUARD_COLUMNS - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
}

/** A curve that rounds the corners of dagre's polyline. */
function smooth(points: Point[]): string {
  const at = ({ x, y }: Point) => `${x} ${y}`;
  const corners = points.slice(1, -1).map((corner, index) => {
    const next = points[index + 2]!;
    const last = index === points.length - 3;
    return `Q${at(corner)} ${at(last ? next : { x: (corner.x + next.x) / 2, y: (corner.y + next.y) / 2 })}`;
  });
  return `M${at(points[0]!)}${corners.join("") || `L${at(points.at(-1)!)}`}`;
}

function arrowHead(points: Point[]): SVGElement {
  const [from, tip] = points.slice(-2) as [Point, Point];
  const angle = (Math.atan2(tip.y - from.y, tip.x - from.x) * 180) / Math.PI;
  const transform = `translate(${tip.x} ${tip.y}) rotate(${angle})`;
  return svg("path", { class: "head", d: "M0 0l-9 -4v8z", transform });
}

export interface Diagram {
  element: SVGElement;
  states: Map<string, SVGElement>;
}

/** Draws a class's modes, with the guards on the edges. */
export function drawDiagram(modes: ModeGraph, onEdge: (edge: ModeEdge) => void): Diagram {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: 24, edgesep: 14, ranksep: 44, marginx: MARGIN, marginy: MARGIN });
  // Nodes are numbered because dagre keeps them in plain objects, where a name could be a trap.
  const names = [...new Set([...modes.states, ...modes.edges.flatMap((e) => [e.from, e.to])])];
  const node = (name: string) => `n${names.indexOf(name)}`;
  for (const name of names) {
    graph.setNode(node(name), { width: Math.max(64, textWidth(name) + 28), height: 34 });
  }
  // Parallel edges are drawn as one, with a line or more for each guard.
  const bundles = new Map<string, ModeEdge[]>();
  for (const edge of modes.edges) {
    const key = `${node(edge.from)} ${node(edge.to)}`;
    bundles.set(key, [...(bundles.get(key) ?? []), edge]);
  }
  const labelled = [...bundles.values()].map((edges) => {
    const lines = edges.flatMap((edge, index) =>
      wrap(index > 0 ? `or ${edge.guard}` : edge.guard).map((text) => ({ text, edge })),
    );
    const width = Math.max(0, ...lines.map(({ text }) => textWidth(text))) + 8;
    const label: EdgeLabel = { width, height: LINE * lines.length, labelpos: "c" };
    graph.setEdge(node(edges[0]!.from), node(edges[0]!.to), label);
    return { label, lines };
  });
  layout(graph);

  const arrows = labelled.map(({ label }) =>
    svg(
      "g",
      { class: "edge" },
      svg("path", { d: smooth(label.points!) }),
      arrowHead(label.points!),
    ),
  );
  const guards = labelled.flatMap(({ label, lines }) =>
    lines.map(({ text, edge }, index) => {
      const y = label.y! + LINE * (index - (lines.length - 1) / 2);
      const guard = svg("text", { class: "guard", x: label.x!, y }, text);
      guard.onclick = () => onEdge(edge);
      return guard;
    }),
  );
  const states = new Map(
    names.map((name) => {
      const { x = 0, y = 0, width, height } = graph.node(node(name));
      const box = svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 10 });
      return [name, svg("g", { class: "state" }, box, svg("text", { x, y }, name))];
    }),
  );
  const { width = 0, height = 0 } = graph.graph();
  const attributes = { class: "diagram", viewBox: `0 0 ${width} ${height}`, "font-size": FONT };
  const element = svg("svg", attributes, ...arrows, ...guards, ...states.values());
  element.style.setProperty("--natural", `${width / FONT}rem`);
  return { element, states };
}
