// What the server's queries give. Entities are indexes into `rows`.

export const axes = ["steps", "bytecodes", "calls", "bytes", "clock"] as const;
export type Axis = (typeof axes)[number];
/** A place in a trace: one number for each of `axes`. */
export type Mark = number[];

export interface Data {
  rows: string[];
  range: [Mark, Mark];
  /** The range is wider than was selected, and more detail can be had. */
  widened?: boolean;
  coarse?: boolean;
  /** The events have no entity of the selected kind. */
  unfiltered?: boolean;
  /** Sites are selected, and the methods that hold them stand in. */
  byMethod?: boolean;
  applicationOnly?: boolean;
  /** Says which names or expression match nothing in the trace. */
  unmatched?: string;
  /** When the selection colours the view: its share of each row, and its time. */
  selected?: number[];
  selectedRange?: [Mark, Mark];
  /** How many rows or pairs there were to choose from. */
  groups?: number;
}

export interface Totals extends Data {
  measures: { name: string; values: number[]; total: number }[];
  /** The total of the chosen amount, where only the application is shown. */
  withLibrary?: number;
}

export interface Pairs extends Data {
  others: string[];
  pairs: [row: number, other: number, value: number][];
  rowGroups: number;
}

export interface Series extends Data {
  edges: Mark[];
  /** Four numbers a cell: its column, row, value and paint. */
  cells: number[];
  threads: string[];
}

export interface Timeline extends Series {
  collections: { from: number; to: number; nanos: number; before: number; after: number; label: string }[];
  stride: number;
}

export interface Flame extends Data {
  nodes: [parent: number, row: number, total: number, own: number][];
  overflow: number;
}

export interface Stacks extends Data {
  edges: Mark[];
  stacks: number[][];
  /** For each column, how many of its frames are the same calls as in the column before. */
  continued: number[];
  lanes: number[];
  threads: string[];
}

export interface Methods extends Data {
  classes: string[];
  measures: string[];
  /** For the first rows, which are shown. The rest are only the other ends of their calls. */
  values: number[][];
  edges: [from: number, to: number, weight: number, selectedWeight: number][];
}

export interface Events extends Data {
  events: [row: number, thread: number, missed: number, offset: number][];
  edges: Mark[];
  threads: string[];
  total: number;
}

export interface Dotplot extends Data {
  edges: Mark[];
  /** In percent; each row goes up to the diagonal. */
  match: number[][];
  interval: number;
  covered: number;
  total: number;
  sequence: number[];
}

export interface Metrics extends Data {
  metrics: { name: string; unit: string; definition: string; values: Record<string, unknown>; unavailable: string }[];
  end: Mark;
  collections: number;
}

export interface Phases extends Data {
  lines: Mark[];
  /** How many of the stretches between them have no event. */
  idle: number;
}

export interface Code {
  method: string;
  offset: number;
  entries: number;
  counted: boolean;
  instructions: { offset: number; opcode: string; operands: string; line: number; count: number }[];
  file: string;
  source?: string;
}

export interface Rows {
  columns: string[];
  rows: (string | number | null)[][];
  more: boolean;
}
