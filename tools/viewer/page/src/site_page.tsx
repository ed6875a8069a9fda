// The metrics of many runs, from a file of `startrail db`: browse, compare, and ask in SQL.
import { useEffect, useState } from "preact/hooks";
import type { Rows } from "./answers";
import { nth } from "./colours";
import { Menu } from "./controls";
import { exact, relativeChange } from "./format";
import { Legend } from "./plot";
import { sourceName, type Session } from "./session";
import { Table, type Cell } from "./table";
import { useAnswer } from "./use_answer";

const maxRowsShown = 1000;
const comparedAtFirst = 4;
const exampleSql = "SELECT benchmark, value FROM measurements\nWHERE metric = 'size.run.value' AND space = 'whole' ORDER BY value DESC";
const quote = (text: string) => `'${text.replaceAll("'", "''")}'`;

/**
 * The rows of `results` and of `bins` as one table. As in `db compare`, runs share a bin if it has the same upper bound, or the same
 * name and as many of that name before it.
 */
const valuesSql = (space: string) => `
  SELECT * FROM (
    SELECT run, metric, metric AS key, metric AS label, value, -1 AS position FROM results WHERE space = ${quote(space)} UNION ALL
    SELECT run, metric,
      metric || ' ' || iif(name = '', coalesce('≤ ' || high, 'above'), name || iif(namesake = 1, '', char(1) || namesake)),
      metric || ' ' || CASE WHEN name <> '' THEN name || iif(namesake = 1, '', ' #' || namesake) WHEN high ISNULL THEN low || ' or more'
        WHEN high = low THEN low ELSE low || ' to ' || high END,
      share, position
    FROM (SELECT *, row_number() OVER (PARTITION BY run, metric, name ORDER BY position) AS namesake FROM bins WHERE space = ${quote(space)}))
  JOIN metrics ON metrics.name = metric`;

/** With all the digits that a double is sure to have. */
const inFull = (cell: Cell) => (typeof cell === "number" && !Number.isInteger(cell) ? cell.toLocaleString("en-US", { maximumSignificantDigits: 15 }) : undefined);

function Sql({ source, sql, turn, run }: { source: number; sql?: string; turn: number; run(sql: string): void }) {
  const [text, setText] = useState(sql ?? exampleSql);
  useEffect(() => setText(sql ?? exampleSql), [sql]);
  const { answer, error, busy } = useAnswer<Rows>("sql", sql === undefined ? undefined : { source, sql, turn });
  const shown = sql === undefined ? undefined : answer;
  return (
    <section class="panel wide" data-view="sql" aria-busy={busy && sql !== undefined}>
      <header><h2>SQL</h2><div class="actions"><button class="primary" onClick={() => run(text)}>Run</button></div></header>
      <textarea aria-label="SQL" rows={4} spellcheck={false} value={text} onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(text)} />
      {error && <p class="notice">{error}</p>}
      {shown && <Table columns={shown.columns ?? []} rows={shown.rows.slice(0, maxRowsShown)} show={inFull} />}
      {shown?.rows.length === 0 && <p class="empty">No row matches.</p>}
      <Legend note={shown && (shown.more || shown.rows.length > maxRowsShown) ? `The first ${exact(Math.min(maxRowsShown, shown.rows.length))} rows`
        : "Read-only. Tables: runs, tags, metrics, results, bins, unavailable, measurements"} />
    </section>
  );
}

export function SitePage({ session }: { session: Session }) {
  const state = session.layout.pages?.site ?? {};
  const set = (changes: Record<string, string>) => session.update({ pages: { ...session.layout.pages, site: { ...state, ...changes } } });
  const databases = session.description.sources.flatMap(({ kind }, source) => (kind === "database" ? String(source) : []));
  const source = Number(databases.includes(state.source) ? state.source : databases[0]);
  // Run asks everything again, as the file may have changed.
  const [turn, setTurn] = useState(0);
  const useRows = (sql: string) => useAnswer<Rows>("sql", { source, sql, turn });
  const space = state.space ?? "whole";
  const runs = useRows(`SELECT id, benchmark, replace(jvm, ' 64-Bit Server VM', '') AS jvm, (SELECT group_concat(name || coalesce('=' || nullif(value, ''), ''), ' ') FROM tags WHERE run = id)
    AS tags, iif(complete, 'whole', 'incomplete') AS trace, date(added) AS added FROM runs ORDER BY benchmark, id`);
  const runRows = runs.answer?.rows ?? [];
  const cut = new Set(runRows.flatMap(([id, , , , trace]) => (trace === "whole" ? [] : id)));
  const nameOf = new Map(runRows.map(([id, benchmark]) => [id, `${benchmark} #${id}${cut.has(id) ? " (incomplete)" : ""}`]));
  const compared = (state.runs?.split(",").map(Number) ?? runRows.slice(0, comparedAtFirst).map(([id]) => Number(id))).filter((id) => nameOf.has(id));
  const spaces = useRows("SELECT DISTINCT space FROM results ORDER BY space DESC");
  const inCompared = `IN (${compared})`;
  const values = useRows(`SELECT key, label, run, value, definition FROM (${valuesSql(space)}) WHERE run ${inCompared} ORDER BY metric, position, run`);
  const notes = useRows(`SELECT id, notes FROM runs WHERE id ${inCompared} AND notes <> ''`);
  const byKey = new Map<Cell, { label: string; definition: string; of: Map<Cell, Cell> }>();
  for (const [key, label, run, value, definition] of values.answer?.rows ?? []) {
    if (!byKey.has(key)) byKey.set(key, { label: String(label), definition: String(definition ?? ""), of: new Map() });
    byKey.get(key)!.of.set(run, value);
  }
  const metric = state.metric ?? "size.run.value";
  const ranking = useRows(`SELECT run, value, label FROM (${valuesSql(space)}) WHERE key = ${quote(metric)} AND value NOTNULL
    ORDER BY value DESC LIMIT ${maxRowsShown}`);
  const most = Number(ranking.answer?.rows[0]?.[1]) || 1;
  const toggle = (id: number) => set({ runs: (compared.includes(id) ? compared.filter((other) => other !== id) : [...compared, id]).join(",") });
  const showValue = (cell: Cell, column: number, row: Cell[]) => {
    if (column === 0) {
      const { label, definition } = byKey.get(cell)!;
      return <button class="link" title={definition} onClick={() => set({ metric: String(cell) })}>{label}</button>;
    }
    // Part of a run says nothing about how a whole one has changed.
    if (column === 1 || cut.has(compared[0]) || cut.has(compared[column - 1])) return undefined;
    if (typeof cell !== "number" || !row[1] || cell === row[1]) return undefined;
    return <>{exact(cell)} <small class="change">{relativeChange(Number(row[1]), cell)}</small></>;
  };
  return (
    <>
      <div class="toolbar controls">
        {databases.length > 1 && (
          <Menu label="Database" value={String(source)} choices={databases} change={(other) => set({ source: other })}
            titles={Object.fromEntries(databases.map((other) => [other, sourceName(session, Number(other))]))} />
        )}
        <Menu label="Space" value={space} choices={spaces.answer?.rows.map(([name]) => String(name)) ?? []} change={(other) => set({ space: other })} />
      </div>
      {[runs, values, ranking].map(({ error }) => error && <p class="notice">{error}</p>)}
      <main>
        <section class="panel" data-view="runs" aria-busy={runs.busy}>
          <header><h2>Benchmarks</h2></header>
          <Table columns={runs.answer?.columns ?? []} rows={runRows} show={(id, column) => (column > 0 ? undefined : (
            <label><input type="checkbox" checked={compared.includes(Number(id))} onChange={() => toggle(Number(id))} /> {id}</label>
          ))} />
        </section>
        <section class="panel" data-view="ranking" aria-busy={ranking.busy}>
          <header><h2>{byKey.get(metric)?.label ?? ranking.answer?.rows[0]?.[2] ?? metric}</h2></header>
          <div class="bars scroll">
            {ranking.answer?.rows.map(([run, value]) => (
              <button class="row" onClick={() => toggle(Number(run))}>
                <span class="name">{nameOf.get(run)}</span>
                <span class="tracks">
                  <span class="track"><i style={{ width: `${(100 * Number(value)) / most}%`, background: nth(0) }} /></span>
                  <span class="value">{exact(Number(value))}</span>
                </span>
              </button>
            ))}
          </div>
          {ranking.answer?.rows.length === 0 && <p class="empty">No run has this metric in the space {space}.</p>}
          <Legend note={byKey.get(metric)?.definition} />
        </section>
        <section class="panel wide" data-view="comparison" aria-busy={values.busy || notes.busy}>
          <header><h2>Comparison</h2></header>
          <Table columns={["metric", ...compared.map((id) => nameOf.get(id)!)]} show={showValue} marked={([key]) => key === metric}
            rows={[...byKey].map(([key, { of }]) => [key, ...compared.map((id) => of.get(id) ?? null)])} />
          <Legend note="Changes are against the first run, and only between whole runs. Click a metric to rank all runs by it" />
          {notes.answer?.rows.map(([run, text]) => <p class="legend">{nameOf.get(run)}: {String(text).replaceAll("\n", "; ")}</p>)}
        </section>
        <Sql source={source} sql={state.sql} turn={turn} run={(sql) => (set({ sql }), setTurn(turn + 1))} />
      </main>
    </>
  );
}
