// The methods that the call graph and the scatter plot show, from a trace or from a profiler.
import type { Methods } from "./answers";
import { Menu } from "./controls";
import { exact, packageOf } from "./format";
import type { Settings } from "./layout";

interface ProfileFile {
  version: number;
  measures: string[];
  methods: { class: string; method: string; descriptor: string; values: Record<string, number> }[];
  edges: { from: number; to: number; weight: number }[];
}

const escapes: Record<string, string> = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };

/** As the server writes the names of a trace. */
const escapeName = (name: string): string =>
  name.replace(/[\\\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu, (c) => escapes[c] ?? "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

export function methodsOfProfile(text: string): Methods {
  const file = JSON.parse(text) as ProfileFile;
  if (file.version !== 1) throw new Error(`their version is ${file.version}, and the viewer knows version 1`);
  return {
    rows: file.methods.map((method) => escapeName(`${method.class}.${method.method}${method.descriptor}`)),
    classes: file.methods.map((method) => escapeName(method.class)),
    measures: file.measures,
    values: file.methods.map(({ values }) => file.measures.map((measure) => (Object.hasOwn(values, measure) && Number(values[measure])) || 0)),
    edges: file.edges.map((edge) => [edge.from, edge.to, edge.weight, edge.weight]),
    range: [[], []],
  };
}

export interface GraphNode {
  name: string;
  members: number;
  chosen: boolean;
  /** By the graph's measures. */
  values: number[];
}

export interface Graph {
  measures: string[];
  nodes: GraphNode[];
  links: { source: GraphNode; target: GraphNode; weight: number }[];
}

const derived = ["calls out", "callers", "callees", "share of calls out"];
export const measuresOf = (data: Methods): string[] => [...data.measures, ...(data.edges.length ? derived : [])];
export const listOf = <T,>(setting: unknown): T[] => (Array.isArray(setting) ? setting : []);

/** Groups and merges the methods as the settings say, and leaves out the hidden. */
export function buildGraph(data: Methods, settings: Settings): Graph {
  const mergedInto = new Map(listOf<string[]>(settings.merged).flatMap((names) => names.map((name) => [name, names[0]] as const)));
  const hidden = new Set(listOf<string>(settings.hidden));
  const measures = measuresOf(data);
  const nodes = new Map<string, GraphNode>();
  const nodeOfRow = data.rows.map((method, row) => {
    const own = settings.group === "class" ? data.classes[row] : settings.group === "package" ? packageOf(data.classes[row]) : method;
    const name = mergedInto.get(own) ?? own;
    const node = nodes.get(name) ?? { name, members: 0, chosen: false, values: measures.map(() => 0) };
    nodes.set(name, node);
    if (row >= data.values.length) return node;
    node.members++;
    node.chosen ||= Boolean(data.selected?.[row]);
    data.values[row].forEach((value, measure) => (node.values[measure] += value));
    return node;
  });
  const links = new Map<string, Graph["links"][number]>();
  const [seenOut, seenIn] = [new Set<string>(), new Set<string>()];
  const callsIn = new Map<GraphNode, number>();
  const [callsOut, callers, callees, share] = derived.map((_, index) => data.measures.length + index);
  for (const [from, to, weight, selectedWeight] of data.edges) {
    const [source, target] = [nodeOfRow[from], nodeOfRow[to]];
    const key = `${source.name}\n${target.name}`;
    if (from < data.values.length) {
      if (!seenOut.has(key)) source.values[callees]++;
      seenOut.add(key);
      source.values[callsOut] += weight;
    }
    if (to < data.values.length) {
      if (!seenIn.has(key)) target.values[callers]++;
      seenIn.add(key);
      callsIn.set(target, (callsIn.get(target) ?? 0) + weight);
    }
    if (Math.max(from, to) < data.values.length && (selectedWeight !== 0 || weight === 0)) {
      links.set(key, { source, target, weight: (links.get(key)?.weight ?? 0) + selectedWeight });
    }
  }
  if (data.edges.length) {
    for (const node of nodes.values()) node.values[share] = node.values[callsOut] / (node.values[callsOut] + (callsIn.get(node) ?? 0) || 1);
  }
  return { measures, nodes: [...nodes.values()].filter((node) => node.members > 0 && !hidden.has(node.name)), links: [...links.values()] };
}

/** A further sentence for a legend, if the server has left methods out. */
export const limitNote = ({ values, groups = 0 }: Methods): string =>
  (groups > values.length ? `. Only the busiest ${exact(values.length)} of ${exact(groups)} methods count` : "");

/** The wanted measure, or else the first preferred one that there is. */
export const chooseMeasure = (measures: string[], wanted: unknown, ...prefer: string[]): string =>
  [String(wanted), ...prefer].find((name) => measures.includes(name)) ?? measures[0];

export function GroupMenu({ settings, set }: { settings: Settings; set(settings: Settings): void }) {
  return <Menu label="Nodes" value={String(settings.group ?? "method")} choices={["method", "class", "package"]} change={(group) => set({ group })} />;
}
