// What each test or call costs, how that differs between traces, and where one call spends it.
import { Menu } from "./controls";
import { FlameGraph, type Contexts } from "./flame_graph";
import { exact, relativeChange, shortName, signed } from "./format";
import { Legend } from "./plot";
import { sourceName, type Session } from "./session";
import { Table, type Cell } from "./table";
import { useAnswer } from "./use_answer";

/** The columns of `report each`, as far as the trace has them. */
interface CallRow {
  name: string;
  runs: number;
  calls: number;
  bytecodes?: number;
  bytes?: number;
  min_bytecodes?: number;
  median_bytecodes?: number;
  max_bytecodes?: number;
  loading_bytecodes?: number;
}

type Answers<D> = { source: number; data?: D; error?: string }[];
interface Request { choice: string; ownThread: boolean }

const maxRowsShown = 1000;
const callTitles = { most: "costliest", median: "median", least: "cheapest" };

const perCall = (row: CallRow | undefined, total = row?.bytecodes): number | null => (row && total !== undefined ? total / row.runs : null);

function figuresOf(rows: CallRow[]): { columns: string[]; rows: Cell[][] } {
  return {
    columns: ["method", "runs", "bytecodes", "mean", "min", "median", "max", "calls", "bytes", "loading"],
    rows: rows.map((row) => [row.name, row.runs, row.bytecodes, perCall(row), row.min_bytecodes, row.median_bytecodes, row.max_bytecodes,
      row.calls, row.bytes, row.loading_bytecodes].map((cell) => cell ?? null)),
  };
}

/** The largest growth first. A row that only one trace has comes last. */
function changesOf(first: CallRow[], last: CallRow[]): { columns: string[]; rows: Cell[][] } {
  const [before, after] = [first, last].map((rows) => new Map(rows.map((row) => [row.name, row])));
  const rows = [...new Set([...after.keys(), ...before.keys()])].map((name): Cell[] => {
    const [was, is] = [before.get(name), after.get(name)];
    const [from, to, bytesFrom, bytesTo] = [perCall(was), perCall(is), perCall(was, was?.bytes), perCall(is, is?.bytes)];
    const change = from === null || to === null ? null : to - from;
    const hasBytes = was?.bytes !== undefined && is?.bytes !== undefined;
    return [name, from, to, change, change !== null && from ? change / from : null, hasBytes ? bytesTo! - bytesFrom! : null];
  });
  const growth = (row: Cell[]) => Number(row[3] ?? -Number.MAX_VALUE);
  return { columns: ["method", "before", "after", "change", "relative", "change in bytes"], rows: rows.sort((a, b) => growth(b) - growth(a)) };
}

function OneCall({ session, request, name, which, choose }: { session: Session; request: Request; name: string; which: string; choose(which: string): void }) {
  const { answer, error, busy } = useAnswer<Answers<Contexts>>("calls", { ...request, name, which });
  return (
    <section class="panel wide" data-view="call" aria-busy={busy}>
      <header>
        <h2>{shortName(name)}</h2>
        <div class="controls"><Menu label="Call" value={which} choices={Object.keys(callTitles)} titles={callTitles} change={choose} /></div>
      </header>
      {error && <p class="notice">{error}</p>}
      <div class="drawings">
        {answer?.map(({ source, data, error: why }) => (
          <div>
            <h3>{sourceName(session, source)}{data && `: ${exact(data.nodes[0][2])} bytecodes`}</h3>
            {data ? <FlameGraph data={data} unit="bytecodes" note="What it handed to other threads is under the frame that did so" /> : <p class="empty">{why}</p>}
          </div>
        ))}
      </div>
    </section>
  );
}

export function CallsPage({ session }: { session: Session }) {
  const state = session.layout.pages?.calls ?? {};
  const set = (changes: Record<string, string>) => session.update({ pages: { ...session.layout.pages, calls: { ...state, ...changes } } });
  const request = { choice: String(state.choice ?? ""), ownThread: state.threads === "own" };
  const { answer = [], error, busy } = useAnswer<Answers<{ rows: CallRow[]; notes: string[] }>>("calls", request);
  const traces = answer.filter(({ data }) => data);
  const [first, last] = [traces[0], traces[traces.length - 1]];
  const compares = traces.length > 1;
  const table = compares ? changesOf(first.data!.rows, last.data!.rows) : figuresOf(first?.data!.rows ?? []);
  const show = (cell: Cell, column: number, row: Cell[]) => {
    if (column === 0) return <button class="link" title={String(cell)} onClick={() => set({ name: String(cell) })}>{shortName(String(cell))}</button>;
    if (!compares || column < 3 || typeof cell !== "number") return undefined;
    return table.columns[column] === "relative" ? relativeChange(Number(row[1]), Number(row[2])) : signed(cell);
  };
  const about = compares ? `Bytecodes of one call, in ${sourceName(session, first.source)} and in ${sourceName(session, last.source)}` : "With all that each call calls or hands on";
  return (
    <>
      <div class="toolbar">
        <div class="controls">
          <input type="search" aria-label="Calls" placeholder="Tests, or a.B.method, or @Annotation" key={request.choice} defaultValue={request.choice}
            onChange={(event) => set({ choice: event.currentTarget.value.trim(), name: "" })} />
          <Menu label="Threads" value={request.ownThread ? "own" : "all"} choices={["all", "own"]} change={(threads) => set({ threads })} />
        </div>
      </div>
      {error && <p class="notice">{error}</p>}
      {answer.flatMap(({ source, data, error: why }) => (data?.notes ?? [why]).map((note) => <p class="notice">{sourceName(session, source)}: {note}</p>))}
      <main>
        <section class="panel wide" data-view="calls" aria-busy={busy}>
          <header><h2>The cost of each call</h2></header>
          {table.rows.length > 0 && <Table {...table} show={show} marked={([name]) => name === state.name} limit={maxRowsShown} />}
          {table.rows.length === 0 && <p class="empty">{busy ? "Reading the trace" : request.choice ? "No whole call matches." : "No test ran. Name a method above."}</p>}
          <Legend note={`${about}. Click a method for its flame graph${table.rows.length > maxRowsShown ? `. The first ${exact(maxRowsShown)} of ${exact(table.rows.length)} rows` : ""}`} />
        </section>
        {state.name && <OneCall session={session} request={request} name={String(state.name)} which={state.which ?? "most"} choose={(which) => set({ which })} />}
      </main>
    </>
  );
}
