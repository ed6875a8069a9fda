// The leak suspects of one heap dump, and the fields of one of its objects.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Cell, Table } from "../table";
import { useAnswer } from "../use_answer";
import { bytes } from "./look";
import type { Fields, SuspectRow, Suspects } from "./state";

interface Props { source: number; dump: number; showFields(id: string): void }

export const Waiting = ({ error }: { error?: string }) => <p class="empty">{error ?? "Analysing the dump…"}</p>;

/** For a table's `show`: makes links of the ids in that column. */
export const objectLinks = (idColumn: number, showFields: Props["showFields"]) => (cell: Cell, column: number) =>
  (column === idColumn && cell !== null ? <button class="link" title="Show its fields" onClick={() => showFields(String(cell))}>{cell}</button> : undefined);

function Suspect({ rows, since, showFields }: { rows: SuspectRow[]; since: number; showFields: Props["showFields"] }) {
  const [, , via, , , , held, share, change] = rows[0];
  const inRole = (role: SuspectRow[1]) => rows.filter((row) => row[1] === role);
  const growth = change === null ? "" : change === 0 ? `; the same as in dump ${since}` : `; ${bytes(Math.abs(change))} ${change > 0 ? "more" : "less"} than in dump ${since}`;
  const hasSites = rows.some((row) => row[9] !== null);
  const siteOf = ([, , , , , , , , , method, file, line]: SuspectRow) => (method && line ? `${method} (${file}:${line})` : method);
  return (
    <div class="suspect">
      <h3>{via} holds {bytes(held)}, {share} of the heap{growth}</h3>
      <div class="chain">
        <Table columns={["via", "id", "class", "held count", "held bytes", "share"]} rows={inRole("path").map((row) => row.slice(2, 8))} show={objectLinks(1, showFields)} />
      </div>
      <div class="contents">
        <Table columns={["holds", "count", "bytes", "share", ...(hasSites ? ["allocated in"] : [])]}
          rows={inRole("holds").map((row) => [...row.slice(4, 8), ...(hasSites ? [siteOf(row)] : [])])} />
      </div>
    </div>
  );
}

function SuspectList({ source, dump, showFields }: Props) {
  const { answer, error, busy } = useAnswer<Suspects>("heap", { do: "dump.suspects", source, dump });
  const numbers = [...new Set(answer?.rows.map(([number]) => number))];
  return (
    <div aria-busy={busy}>
      {!answer && <Waiting error={error} />}
      {answer && numbers.length === 0 && <p class="empty">Nothing holds 5% of the heap.</p>}
      {answer && numbers.map((number) => <Suspect key={number} rows={answer.rows.filter((row) => row[0] === number)} since={answer.since} showFields={showFields} />)}
    </div>
  );
}

/** The search reads the dump several times, so it waits to be asked. */
export function SuspectsPanel(props: Props) {
  const [asked, setAsked] = useState(false);
  return (
    <section class="panel wide" data-view="suspects">
      <header>
        <h2>Leak suspects</h2>
        {!asked && <div class="actions controls"><button onClick={() => setAsked(true)}>Find them</button></div>}
      </header>
      {asked && <SuspectList {...props} />}
    </section>
  );
}

/** Each click makes a new `object`, and so brings the panel into view again. */
export function FieldsPanel({ source, dump, object, showFields, close }: Props & { object: { id: string }; close(): void }) {
  const { answer, error, busy } = useAnswer<Fields>("heap", { do: "dump.fields", source, dump, id: object.id });
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => panel.current!.scrollIntoView({ block: "nearest" }), [object, busy]);
  return (
    <section class="panel wide" data-view="fields" aria-busy={busy} ref={panel}>
      <header>
        <h2>Object {object.id}</h2>
        <div class="actions"><button aria-label="Close" onClick={close}>×</button></div>
      </header>
      {answer ? <Table columns={["field", "type", "value", "id", "length"]} rows={answer.rows} show={objectLinks(3, showFields)} /> : <Waiting error={error} />}
    </section>
  );
}
