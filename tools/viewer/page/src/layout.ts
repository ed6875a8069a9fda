// All that the page shows, as plain data: the URL holds it, and so does a saved layout.
import type { Axis, Mark } from "./answers";

export type Settings = Record<string, string | number | string[] | string[][]>;
export const follows = { filter: "filter", mark: "filter and mark", zoom: "zoom and colour", colour: "colour", ignore: "ignore" };

export interface Panel {
  view: string;
  title?: string;
  settings?: Settings;
  /** What the selection does to it; the default is to filter. */
  follow?: keyof typeof follows;
  /** The default is all of them. */
  source?: number;
  overlay?: boolean;
  wide?: boolean;
}

export interface Entities {
  entity: string;
  dimension?: string;
  names?: string[];
  pattern?: string;
  exclude?: boolean;
}

export interface Time {
  axis: Axis;
  from: number;
  to: number;
  detail?: boolean;
  /** A phase lies elsewhere in each trace. This has its ends by source. */
  each?: Record<string, { from: number; to: number }>;
  phase?: number;
}

export interface Selection {
  time?: Time;
  entities?: Entities;
  /** The expression among whose matches `entities` were clicked. */
  search?: Entities;
}

export interface Layout {
  panels: Panel[];
  selection?: Selection;
  /** The default is the whole program. */
  space?: "whole" | "app";
  /** Where phases start, for each source. */
  phases?: Record<string, Mark[]>;
  page?: string;
  /** The settings of pages other than the views. */
  pages?: Record<string, Record<string, string>>;
}

const maxPanels = 100;
const isList = (value: unknown): boolean => value === undefined || Array.isArray(value);

export function parseLayout(text: string): Layout {
  const layout = JSON.parse(text.replace(/^\ufeff/, "")) as Layout | null;
  if (!Array.isArray(layout?.panels) || !layout.panels.every((panel) => typeof panel?.view === "string")) {
    throw new Error("it needs a list of panels, each with a view");
  }
  if (layout.panels.length > maxPanels) throw new Error(`it has over ${maxPanels} panels`);
  if (![layout.selection?.entities?.names, layout.selection?.search?.names, ...Object.values(layout.phases ?? {})].every(isList)) {
    throw new Error("its selected names and its phases must be lists");
  }
  return layout;
}

export function layoutOfUrl(): Layout | undefined {
  return location.hash.length > 1 ? parseLayout(decodeURIComponent(location.hash.slice(1))) : undefined;
}

export function putInUrl(layout: Layout): void {
  history.pushState(null, "", "#" + encodeURIComponent(JSON.stringify(layout)));
}
