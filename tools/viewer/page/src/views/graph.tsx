import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { scaleLinear } from "d3-scale";
import { useMemo, useState } from "preact/hooks";
import type { Methods } from "../answers";
import { chosen, heat } from "../colours";
import { Count, Menu } from "../controls";
import { brief, exact, shortName } from "../format";
import { drawLabels, nearest } from "../labels";
import { buildGraph, chooseMeasure, GroupMenu, limitNote, listOf, type Graph } from "../methods";
import { inside, Legend, Plot, type Handlers, type Pen } from "../plot";
import { defineView } from "../view";

const height = 480;
const maxNodes = 1000;

/** The largest nodes, at rest. The forces use no chance, so a graph always looks the same. */
function layOut(graph: Graph, size: number, limit: number) {
  const top = [...graph.nodes].sort((a, b) => b.values[size] - a.values[size]).slice(0, limit);
  const largest = top[0]?.values[size] || 1;
  const points = top.map((node) => ({ node, x: NaN, y: NaN, radius: 3 + 15 * Math.sqrt(Math.max(0, node.values[size] / largest)) }));
  const pointOf = new Map(points.map((point) => [point.node, point]));
  const links = graph.links.flatMap(({ source, target, weight }) =>
    (source !== target && pointOf.has(source) && pointOf.has(target) ? { source: pointOf.get(source)!, target: pointOf.get(target)!, weight } : []));
  forceSimulation(points)
    .force("link", forceLink(links).distance(45))
    .force("charge", forceManyBody().strength(-90))
    .force("collide", forceCollide<(typeof points)[number]>((point) => point.radius + 4))
    .force("x", forceX().strength(0.08))
    .force("y", forceY().strength(0.12))
    .alphaDecay(0.04).stop().tick(170);
  return { points, links };
}

export default defineView<Methods>({
  id: "graph",
  title: "Call graph",
  about: "Who calls whom, with metrics as size and colour",
  query: "methods",
  subjects: ["MethodEntry"],
  settings: [],
  draw({ data, settings, set, pick }) {
    const [marked, setMarked] = useState<string[]>([]);
    const graph = useMemo(() => buildGraph(data, settings), [data, settings.group, settings.hidden, settings.merged]);
    const { measures } = graph;
    const size = measures.indexOf(chooseMeasure(measures, settings.size));
    const colour = measures.indexOf(chooseMeasure(measures, settings.colour, "share of calls out"));
    const limit = Math.min(maxNodes, Number(settings.nodes) || 80);
    const { points, links } = useMemo(() => layOut(graph, size, limit), [graph, size, limit]);
    const hottest = Math.max(0, ...points.map(({ node }) => node.values[colour])) || 1;
    const [hidden, merged] = [listOf<string>(settings.hidden), listOf<string[]>(settings.merged)];

    const paint = (pen: Pen): Handlers => {
      const [x, y] = (["x", "y"] as const).map((axis) => {
        const places = points.map((point) => point[axis]);
        return scaleLinear([Math.min(...places) - 1, Math.max(...places) + 1], [22, (axis === "x" ? pen.width : height) - 22]);
      });
      const heaviest = links.reduce((most, link) => Math.max(most, link.weight), 1);
      for (const { source, target, weight } of links) {
        const angle = Math.atan2(y(target.y) - y(source.y), x(target.x) - x(source.x));
        const back = (distance: number, turn: number, [fromX, fromY]: number[]): [number, number] =>
          [fromX - distance * Math.cos(angle + turn), fromY - distance * Math.sin(angle + turn)];
        const tip = back(target.radius + 1, 0, [x(target.x), y(target.y)]);
        pen.stroke(pen.faint, 0.6 + 2 * Math.sqrt(Math.max(0, weight) / heaviest), 0.45, (path) => {
          for (const start of [[x(source.x), y(source.y)], back(6, 0.4, tip), back(6, -0.4, tip)]) {
            path.moveTo(start[0], start[1]);
            path.lineTo(...tip);
          }
        });
      }
      const dots = points.map((point) => ({ ...point, x: x(point.x), y: y(point.y), text: shortName(point.node.name) }));
      for (const { node, x: dotX, y: dotY, radius } of dots) {
        if (marked.includes(node.name)) pen.dot(dotX, dotY, radius + 3, pen.ink);
        pen.dot(dotX, dotY, radius, node.chosen ? chosen : heat(Math.max(0, node.values[colour] / hottest)), 0.92);
      }
      drawLabels(pen, dots.slice(0, 22));
      return {
        area: { x: 0, y: 0, width: pen.width, height },
        brush: (box) => setMarked(dots.filter((dot) => inside(box, dot.x, dot.y)).map((dot) => dot.node.name)),
        at: (pointerX, pointerY) => {
          const node = nearest(dots, pointerX, pointerY)?.node;
          if (!node) return undefined;
          const members = node.members > 1 ? [`${exact(node.members)} methods`] : [];
          return {
            tip: [node.name, ...members, ...measures.map((name, measure) => `${name}: ${exact(node.values[measure])}`)],
            click: () => setMarked(marked.includes(node.name) ? marked.filter((name) => name !== node.name) : [...marked, node.name]),
          };
        },
      };
    };
    const change = (changes: Parameters<typeof set>[0]) => (setMarked([]), set(changes));
    const merge = () => {
      const joined = merged.filter((names) => marked.includes(names[0]));
      change({ merged: [...merged.filter((names) => !joined.includes(names)), [...new Set([...marked, ...joined.flat()])]] });
    };
    return (
      <>
        <div class="controls">
          <GroupMenu settings={settings} set={change} />
          <Menu label="Size" value={measures[size]} choices={measures} change={(name) => set({ size: name })} />
          <Menu label="Colour" value={measures[colour]} choices={measures} change={(name) => set({ colour: name })} />
          <Count label="At most" value={limit} min={1} max={maxNodes} change={(nodes) => set({ nodes })} />
          <button disabled={marked.length === 0} onClick={() => change({ hidden: [...hidden, ...marked] })}>Hide</button>
          <button disabled={marked.length < 2} onClick={merge}>Merge</button>
          <button disabled={marked.length !== 1} onClick={(event) => pick(marked[0], event, String(settings.group ?? "method"))}>Select</button>
          <button disabled={hidden.length + merged.length === 0} onClick={() => change({ hidden: [], merged: [] })}>Restore</button>
        </div>
        <Plot label="Call graph" height={height} paint={paint} />
        <Legend items={[[heat(0), "0"], [heat(1), `${brief(hottest)} ${measures[colour]}`]]}
          note={`The largest ${points.length} of ${exact(graph.nodes.length)} nodes${limitNote(data)}. Click or drag to mark some`} />
      </>
    );
  },
});
