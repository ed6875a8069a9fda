// How the selection changes. Its time never leaves the run.
import type { Source } from "./api";
import { on } from "./format";
import type { Entities, Selection, Time } from "./layout";

/** The end of the longest trace. */
const endOf = (sources: Source[], { axis }: Time): number => Math.max(0, ...sources.map(({ end }) => (end && on(end, axis)) || 0));

/** Moves a zoom back inside the run. One that takes in all of the run is no selection. */
export function insideRun(sources: Source[], time: Time): Time | undefined {
  const end = endOf(sources, time);
  const length = Math.max(1, time.to - time.from);
  if (length >= end) return undefined;
  const from = Math.max(0, Math.min(time.from, end - length));
  return { ...time, from, to: from + length };
}

/** A layout's time, as the server takes it: cut at the end of the run, and void if no trace reaches it. */
export function reachedTime(sources: Source[], time: Time): Time | undefined {
  const reached = sources.some(({ end }, source) => end && (time.each?.[source] ?? time).from < on(end, time.axis));
  return reached ? { ...time, to: Math.max(time.from, Math.min(time.to, endOf(sources, time))) } : undefined;
}

/** Undefined if nothing is left. */
export const tidied = (selection: Selection): Selection | undefined => (selection.time || selection.entities ? selection : undefined);

/** The expression that found the clicked entities is kept, and takes over again when they are cleared. */
export const withClicked = (selection: Selection, entities: Entities): Selection =>
  ({ ...selection, entities, search: selection.entities?.pattern ? selection.entities : selection.search });

export function withoutClicked({ time, entities, search }: Selection): Selection {
  return { time, entities: search ?? (entities?.pattern ? { ...entities, names: undefined } : undefined) };
}

/** Changes the expression. What was clicked among its old matches goes. */
export function refined({ time, entities, search }: Selection, changes: Partial<Entities>): Selection {
  const next = { entity: "Method", ...(search ?? entities), ...changes };
  if (search && !next.pattern) return { time, entities };
  return { time, entities: next.names?.length || next.pattern ? next : undefined };
}
