// The metrics of many runs, from a file of `startrail db`: browse, compare, and ask in SQL.
import { useState } from "preact/hooks";
import type { Rows } from "./answers";
import { nth } from "./colours";
import { Menu } from "./controls";
import { exact, percent } from "./format";
import { Legend } from "./plot";
import { sourceName, type Session } from "./session";
import { Table, type Cell } from "./table";
import { useAnswer } from "./use_answer";

const maxRowsShown = 1000;
const comparedAtFirst = 4;
const exampleSql = "SELECT benchmark, value FROM measurements\nWHERE metric = 'size.run.value' AND space = 'whole' ORDER BY value DESC";
const quote = (text: string) => `'${text.replaceAll("'", "''")}'`;

function change(from: number, to: number): string {
  return to > 11 * from ? `×${exact(Math.round(to / from))}` : `${to > from ? "+" : ""}${percent(to - from, from)}`;
}

/** The rows of `results` and of `bins` as one table. */
const valuesSql = (space: string) => `
  SELECT * FROM (SELECT run, space, metric, metric AS label, value, -1 AS position FROM results UNION ALL
    SELECT run, space, metric, metric || ' ' || coalesce(nullif(name, ''), '≤ ' || high, 'above'), share, position FROM bins)
  JOIN metrics ON metrics.name = metric WHERE space = ${quote(space)}`;

function Sql({ source, sql, run }: { source: number; sql?: string; run(sql: string): void }) {
  const [text, setText] = useState(sql ?? exampleSql);
  const { answer, error, busy } = useAnswer<Rows>("sql", sql === undefined ? undefined : { source, sql });
  return (
    <section class="panel wide" data-view="sql" aria-busy={busy}>
      <header><h2>SQL</h2><div class="actions"><button class="primary" onClick={() => run(text)}>Run</button></div></header>
      <textarea aria-label="SQL" rows={4} spellcheck={false} value={text} onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(text)} />
      {error && <p class="notice">{error}</p>}
      {answer && <Table columns={answer.columns ?? []} rows={answer.rows.slice(0, maxRowsShown)} />}
      <Legend note={answer && (answer.more || answer.rows.length > maxRowsShown) ? `The first ${exact(Math.min(maxRowsShown, answer.rows.length))} rows`
        : "Read-only. Tables: runs, tags, metrics, results, bins, unavailable, measurements"} />
    </section>
  );
}

export function SitePage({ session }: { session: Session }) {
  const state = session.layout.pages?.site ?? {};
  const set = (changes: Record<string, string>) => session.update({ pages: { ...session.layout.pages, site: { ...state, ...changes } } });
  const databases = session.description.sources.flatMap(({ kind }, source) => (kind === "database" ? String(source) : []));
  const source = Number(databases.includes(state.source) ? state.source : databases[0]);
  const useRows = (sql: string) => useAnswer<Rows>("sql", { source, sql });
  const space = state.space ?? "whole";
  const runs = useRows(`SELECT id, benchmark, replace(jvm, ' 64-Bit Server VM', '') AS jvm, (SELECT group_concat(name || coalesce('=' || nullif(value, ''), ''), ' ') FROM tags WHERE run = id)
    AS tags, iif(complete, 'whole', 'incomplete') AS trace, date(added) AS added FROM runs ORDER BY benchmark, id`);
  const runRows = runs.answer?.rows ?? [];
  const nameOf = new Map(runRows.map(([id, benchmark]) => [id, `${benchmark} #${id}`]));
  const compared = (state.runs?.split(",").map(Number) ?? runRows.slice(0, comparedAtFirst).map(([id]) => Number(id))).filter((id) => nameOf.has(id));
  const spaces = useRows("SELECT DISTINCT space FROM results ORDER BY space DESC");
  const values = useRows(`SELECT label, run, value, definition FROM (${valuesSql(space)}) WHERE run IN (${compared}) ORDER BY metric, position`);
  const byLabel = new Map<Cell, { definition: string; of: Map<Cell, Cell> }>();
  for (const [label, run, value, definition] of values.answer?.rows ?? []) {
    if (!byLabel.has(label)) byLabel.set(label, { definition: String(definition ?? ""), of: new Map() });
    byLabel.get(label)!.of.set(run, value);
  }
  const metric = state.metric ?? "size.run.value";
  const ranking = useRows(`SELECT run, value FROM (${valuesSql(space)}) WHERE label = ${quote(metric)} AND value NOTNULL ORDER BY value DESC LIMIT ${maxRowsShown}`);
  const most = Number(ranking.answer?.rows[0]?.[1]) || 1;
  const toggle = (id: number) => set({ runs: (compared.includes(id) ? compared.filter((other) => other !== id) : [...compared, id]).join(",") });
  const showValue = (cell: Cell, column: number, row: Cell[]) => {
    if (column === 0) return <button class="link" title={byLabel.get(cell)?.definition} onClick={() => set({ metric: String(cell) })}>{cell}</button>;
    if (column === 1 || typeof cell !== "number" || !row[1] || cell === row[1]) return undefined;
    return <>{exact(cell)} <small class="change">{change(Number(row[1]), cell)}</small></>;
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
      {[runs, values].map(({ error }) => error && <p class="notice">{error}</p>)}
      <main>
        <section class="panel" data-view="runs" aria-busy={runs.busy}>
          <header><h2>Benchmarks</h2></header>
          <Table columns={runs.answer?.columns ?? []} rows={runRows} show={(id, column) => (column > 0 ? undefined : (
            <label><input type="checkbox" checked={compared.includes(Number(id))} onChange={() => toggle(Number(id))} /> {id}</label>
          ))} />
        </section>
        <section class="panel" data-view="ranking" aria-busy={ranking.busy}>
          <header><h2>{metric}</h2></header>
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
          <Legend note={byLabel.get(metric)?.definition} />
        </section>
        <section class="panel wide" data-view="comparison" aria-busy={values.busy}>
          <header><h2>Comparison</h2></header>
          <Table columns={["metric", ...compared.map((id) => nameOf.get(id)!)]} show={showValue} marked={([label]) => label === metric}
            rows={[...byLabel].map(([label, { of }]) => [label, ...compared.map((id) => of.get(id) ?? null)])} />
          <Legend note="Changes are against the first run. Click a metric to rank all runs by it" />
        </section>
        <Sql source={source} sql={state.sql} run={(sql) => set({ sql })} />
      </main>
    </>
  );
}
