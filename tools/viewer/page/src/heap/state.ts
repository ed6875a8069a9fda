// What tools/heap_viewer/ answers. Times are nanoseconds.

export const presentations = { plain: 0, plus: 1, maxVar: 2, percent: 3, percentVar: 4, enum: 5 };
export const controls = { used: 1, background: 2, unused: 4, separator: 8, link: 16 };

export type TileRange = [first: number, end: number];

export interface Stream {
  name: string;
  presentation: number;
  min: number;
  max: number;
  maxStream: number;
  unit: string;
  names: string[];
  values: number[];
  /** Null where a script has left it to be worked out. */
  summary: number[] | null;
  zero?: number;
  pre?: string;
  post?: string;
  colour?: string | null;
}

export interface Space {
  id: number;
  name: string;
  tileTitle: string;
  control: number[];
  streams: Stream[];
  totals: { name: string; bytes: number }[];
  tileBytes?: number;
  firstAddress?: number;
  addresses?: number[];
  /** A virtual space has these two. */
  owner?: string;
  blockInfo?: string;
}

export interface Moment {
  index: number;
  event: number;
  time: number;
  used: number;
  committed: number;
}

export interface Frame extends Moment {
  elapsed: number;
  compensation: number;
  totalCompensation: number;
  /** In the event before. */
  usedBefore: number;
  counts: number[];
  collector: string;
  cause: string;
  fallback: string;
  spaces: Space[];
}

export interface Marks {
  space: number;
  tiles: number[];
  colours: [number, string][];
  cursor: number;
}

export interface Filter { enabled: boolean; period: number; delay: number; pause: boolean }

export interface Script {
  name: string;
  path: string;
  comment: string;
  enabled: boolean;
  state: "waiting" | "running" | "disabled" | "failed" | "hung";
  modified: boolean;
  unreadable: string;
  fault: string;
}

export interface Line { number: number; voice: "output" | "error" | "input" | "note"; text: string }

export interface State {
  /** Sent back with the next request, so that the parts below which it covers come only if new. */
  known: { version: number; frame: number; scripted: number; lines: number };
  frame?: Frame | null;
  scripted?: Space[];
  commands?: string[];
  lines: Line[];

  firstLine: number;
  sources: string[];
  /** These six are there once there is a source. */
  source?: number;
  notices?: string[];
  /** For each space, the tiles that ever had memory. */
  extents?: TileRange[][];
  hasDumps?: boolean;
  isFile?: boolean;
  /** Empty unless the source is a trace without any. */
  whyNoLayout?: string;
  facts: [string, string][];
  link: { address: string; state: "none" | "running" | "pausing" | "paused"; shown: boolean; ended: string; dropped: number };
  /** Only the page sets this: the source that has been asked for, until it is shown. */
  chosenSource?: number;
  count: number;
  /** The event that is shown once all seeks and steps are done. */
  destination: number;
  playing: boolean;
  busy: boolean;
  rate: number;
  holdsJvm: boolean;
  eventNames: string[];
  filters: Filter[];
  marks: Marks[];
  scripts: Script[];
}

export interface Offer {
  offered: boolean;
  /** It is the page to open on. */
  first: boolean;
  scripts: boolean;
  folder: string;
}

export interface Picture {
  space: number;
  stream: number;
  from: number;
  to: number;
  columns: Moment[];
  rows: TileRange[];
  /** Column by column: the index of a name, or hundredths of full, or -1 for no memory. */
  cells: number[];
  /** Where the cells are names, how full each is. */
  fills: number[];
}

export interface Dump { number: number; trigger: string; time: number; complete: boolean }
export interface Classes { rows: [name: string, count: number, bytes: number, retained: number][] }
export interface Dominated { rows: [id: string, name: string, bytes: number, retained: number][]; count: number; total: number }
/** Only the path to a class has the last three, which tell of the instances on paths like this one up to there. */
export interface RootPath { rows: [via: string, id: string, name: string, bytes: number, heldCount: number, heldBytes: number, share: string][] }
export type SuspectRow = [suspect: number, role: "suspect" | "path" | "holds", via: string, id: string | null, name: string, count: number, bytes: number,
  share: string, change: number | null, method: string | null, file: string | null, line: number | null];
/** `since` is the dump that the changes count from, or 0. */
export interface Suspects { rows: SuspectRow[]; since: number }
export interface Fields { rows: [field: string, type: string, value: string | null, id: string | null, length: number | null][] }

/** Nothing of such a source can be played. */
export const isStill = ({ isFile, count }: State): boolean => isFile === true && count === 0;

/** Those of the heap, as scripts may have changed them, and then the virtual ones. */
export function spacesOf({ frame, scripted = [] }: State): Space[] {
  const byId = new Map([...(frame?.spaces ?? []), ...scripted].map((space) => [space.id, space]));
  return frame ? [...byId.values()] : [];
}

export const marksOf = ({ marks }: State, { id }: Space): Marks =>
  marks.find(({ space }) => space === id) ?? { space: id, tiles: [], colours: [], cursor: -1 };

/** The state's marks, with changes to those of one space. */
export const withMarks = (state: State, space: Space, changes: Partial<Marks>): Pick<State, "marks"> =>
  ({ marks: [{ ...marksOf(state, space), ...changes }, ...state.marks.filter((marks) => marks.space !== space.id)] });
