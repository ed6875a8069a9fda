// Asks the server. A page that `startrail render` wrote has its answers in it instead.
import type { Data, Mark } from "./answers";
import type { Offer } from "./heap/state";
import type { Layout, Panel, Settings } from "./layout";

export interface Source {
  name: string;
  kind: "trace" | "profile" | "database";
  about?: string;
  end?: Mark;
  /** Some of the trace's events are not the JDK's. */
  application?: boolean;
  /** The trace has the object graph. */
  graph?: boolean;
  notices?: string[];
  /** The text of a profiler's results. */
  profile?: string;
}

export interface Description {
  sources: Source[];
  /** For each view that no source can fill, what to record. */
  missing: Record<string, string>;
  overview: Panel[];
  /** A report has no heap page. */
  heap?: Offer;
}

export interface Status {
  ready: boolean;
  /** In stored bytes. The size of a stream is 0. */
  traces: { name: string; read: number; size: number }[];
}

/** One source's answer for one panel. */
export interface Answer<D extends Data = Data> {
  source: number;
  settings?: Settings;
  choices?: Record<string, string[]>;
  /** The kind of entity that each dimension names. */
  entities?: Record<string, string>;
  data?: D;
  error?: string;
}

export interface Report {
  description: Description;
  layout: Layout;
  answers: Answer[][];
  /** Those for the space that the layout does not ask for. */
  otherSpace?: Answer[][];
}

export function embeddedReport(): Report | undefined {
  const text = document.getElementById("report")?.textContent;
  return text ? (JSON.parse(text) as Report) : undefined;
}

export async function ask<T>(question: string, request: object = {}, signal?: AbortSignal): Promise<T> {
  const response = await fetch(`api/${question}${location.search}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    referrerPolicy: "same-origin",
    body: JSON.stringify(request),
    signal,
  }).catch(() => {
    throw new Error("The viewer's server does not answer. Is startrail view still running?");
  });
  if (!response.ok) throw new Error((await response.text()) || response.statusText);
  return (await response.json()) as T;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
