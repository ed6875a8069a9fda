import { scaleLinear, scaleSymlog } from "d3-scale";
import { useMemo } from "preact/hooks";
import type { Methods } from "../answers";
import { chosen } from "../colours";
import { Menu } from "../controls";
import { brief, exact, shortName } from "../format";
import { drawLabels, nearest } from "../labels";
import { buildGraph, chooseMeasure, GroupMenu, limitNote } from "../methods";
import { inside, Legend, Plot, type Handlers, type Pen } from "../plot";
import { defineView } from "../view";

const height = 480;
const margin = { left: 46, bottom: 36, top: 24, right: 20 };

function makeScale(values: number[], range: number[], logarithmic: boolean) {
  const domain = [values.reduce((a, b) => Math.min(a, b), 0), values.reduce((a, b) => Math.max(a, b), 0) || 1];
  if (!logarithmic || domain[1] < 20) {
    const scale = scaleLinear(domain, range).nice();
    return { scale, ticks: scale.ticks(6) };
  }
  const powers = Array.from({ length: Math.floor(Math.log10(domain[1])) + 1 }, (_, power) => 10 ** power);
  return { scale: scaleSymlog(domain, range), ticks: [0, ...powers.slice(1)] };
}

export default defineView<Methods>({
  id: "scatter",
  title: "Scatter plot",
  about: "Methods by two metrics",
  query: "methods",
  subjects: ["MethodEntry"],
  settings: [],
  overlays: true,
  draw({ layers, settings, set, pick, select }) {
    const graphs = useMemo(() => layers.map(({ data }) => buildGraph(data, settings)), [settings.group, ...layers.map(({ data }) => data)]);
    const measures = graphs[0].measures.filter((name) => graphs.every((graph) => graph.measures.includes(name)));
    const chosenMeasures = {
      x: chooseMeasure(measures, settings.x, "calls out"),
      y: chooseMeasure(measures, settings.y, "calls", measures[1]),
      size: chooseMeasure(measures, settings.size),
    };
    const group = String(settings.group ?? "method");
    const all = graphs.flatMap((graph, layer) => graph.nodes.map((node) => {
      const [across, up, size] = Object.values(chosenMeasures).map((name) => node.values[graph.measures.indexOf(name)] ?? 0);
      return { node, graph, layer, across, up, size };
    })).sort((a, b) => b.size - a.size);

    const paint = (pen: Pen): Handlers => {
      const area = { x: margin.left, y: 0, width: pen.width - margin.left, height: height - margin.bottom + 6 };
      const logarithmic = settings.scale !== "linear";
      const x = makeScale(all.map(({ across }) => across), [margin.left + 10, pen.width - margin.right], logarithmic);
      const y = makeScale(all.map(({ up }) => up), [height - margin.bottom - 4, margin.top], logarithmic);
      for (const value of x.ticks) {
        pen.box(Math.round(x.scale(value)), margin.top, 1, height - margin.top - margin.bottom, pen.rule, 0.7);
        pen.text(brief(value), x.scale(value), height - margin.bottom + 13, pen.faint, "center");
      }
      for (const value of y.ticks) {
        pen.box(margin.left, Math.round(y.scale(value)), area.width - margin.right, 1, pen.rule, 0.7);
        pen.text(brief(value), margin.left - 6, y.scale(value), pen.faint, "right");
      }
      pen.text(chosenMeasures.x ?? "", pen.width - margin.right, height - 7, pen.ink, "right");
      pen.text(chosenMeasures.y ?? "", 0, 7, pen.ink);
      const dots = all.map((dot) => ({
        ...dot, x: x.scale(dot.across), y: y.scale(dot.up), radius: 2 + 10 * Math.sqrt(Math.max(0, dot.size / (all[0].size || 1))),
      }));
      for (const dot of dots) pen.dot(dot.x, dot.y, dot.radius, dot.node.chosen ? chosen : layers[dot.layer].colour, dot.node.chosen ? 0.9 : 0.45);
      drawLabels(pen, dots.slice(0, 8).map((dot) => ({ ...dot, text: shortName(dot.node.name) })));
      return {
        area,
        brush: (box) => select(undefined, dots.filter((dot) => inside(box, dot.x, dot.y)).map((dot) => dot.node.name), group),
        at: (pointerX, pointerY) => {
          const dot = nearest(dots, pointerX, pointerY);
          return dot && {
            tip: [dot.node.name, ...dot.graph.measures.map((name, measure) => `${name}: ${exact(dot.node.values[measure])}`)],
            click: (event) => pick(dot.node.name, event, group),
          };
        },
      };
    };
    return (
      <>
        <div class="controls">
          <GroupMenu settings={settings} set={set} />
          {([["x", "Across"], ["y", "Up"], ["size", "Size"]] as const).map(([key, label]) => (
            <Menu label={label} value={chosenMeasures[key]} choices={measures} change={(name) => set({ [key]: name })} />
          ))}
          <Menu label="Scale" value={String(settings.scale ?? "log")} choices={["log", "linear"]} change={(scale) => set({ scale })} />
        </div>
        <Plot label="Scatter plot" height={height} paint={paint} />
        <Legend note={`${exact(all.length)} dots${layers.map(({ data }) => limitNote(data)).join("")}. Drag to select some`} />
      </>
    );
  },
});
