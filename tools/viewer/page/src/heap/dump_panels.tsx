// The class histogram and the dominator tree of one heap dump.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Menu } from "../controls";
import { duration, exact, percent } from "../format";
import { Table } from "../table";
import { useAnswer } from "../use_answer";
import { bytes } from "./look";
import { FieldsPanel, objectLinks, SuspectsPanel, Waiting } from "./object_panels";
import type { Classes, Dominated, Dump, RootPath } from "./state";

const shownClasses = 200;
const childrenAtOnce = 25;
const mostChildren = 10_000;

interface Props { source: number; dump: number; showPath(target: string): void }

function Histogram({ source, dump, showPath }: Props) {
  const { answer, error, busy } = useAnswer<Classes>("heap", { do: "dump.classes", source, dump });
  const [wanted, setWanted] = useState("");
  const [order, setOrder] = useState("bytes");
  const columns = ["class", "count", "bytes", "retained"];
  const by = columns.indexOf(order) as 1 | 2 | 3;
  const rows = (answer?.rows ?? []).filter(([name]) => name.toLowerCase().includes(wanted.trim().toLowerCase())).sort((a, b) => b[by] - a[by]);
  return (
    <section class="panel" data-view="histogram" aria-busy={busy}>
      <header>
        <h2>Histogram</h2>
        <div class="actions controls">
          <Menu label="Most" value={order} choices={columns.slice(1)} change={setOrder} />
          <input type="search" aria-label="Class" placeholder="Find a class" onInput={(event) => setWanted(event.currentTarget.value)} />
        </div>
      </header>
      {answer ? (
        <Table columns={columns} rows={rows.slice(0, shownClasses)} show={(cell, column) => (column === 0
          ? <button class="link" title={`${cell}: show the path that holds most of it`} onClick={() => showPath(String(cell))}>{cell}</button> : undefined)} />
      ) : <Waiting error={error} />}
      {rows.length > shownClasses && <small>The first {shownClasses} of {exact(rows.length)} classes</small>}
    </section>
  );
}

function Branch({ row: [id, name, own, retained], total, ...props }: Props & { row: Dominated["rows"][0]; total: number }) {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <div class="branch">
        <button aria-label={`What ${name} keeps alive`} aria-expanded={open} disabled={retained === own} onClick={() => setOpen(!open)}>{retained === own ? "" : open ? "▾" : "▸"}</button>
        <button class="link" title={`${name}, id ${id}, ${exact(own)} bytes: show the path from a root`} onClick={() => props.showPath(id)}>{name}</button>
        <span title={`${exact(retained)} bytes`}>{bytes(retained)}</span>
        <span class="share">{percent(retained, total)}</span>
        <div class="gauge"><i style={{ width: `${(100 * retained) / total}%` }} /></div>
      </div>
      {open && <Branches {...props} id={id} />}
    </li>
  );
}

function Branches({ id, ...props }: Props & { id: string }) {
  const [limit, setLimit] = useState(childrenAtOnce);
  const { answer, error, busy } = useAnswer<Dominated>("heap", { do: "dump.dominated", source: props.source, dump: props.dump, id, limit });
  return (
    <ul aria-busy={busy}>
      {answer ? answer.rows.map((row) => <Branch key={row[0]} {...props} row={row} total={answer.total} />) : <Waiting error={error} />}
      {answer && answer.count > answer.rows.length && (
        <li><button class="more" disabled={limit === mostChildren} onClick={() => setLimit(Math.min(mostChildren, limit * 4))}>{exact(answer.count - answer.rows.length)} more</button></li>
      )}
    </ul>
  );
}

/** Each click makes a new `target`, and so brings the panel into view again. */
function PathPanel({ source, dump, target, close, showFields }: { source: number; dump: number; target: { name: string }; close(): void; showFields(id: string): void }) {
  const { name } = target;
  const { answer, error, busy } = useAnswer<RootPath>("heap", { do: "dump.path", source, dump, target: name });
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => panel.current!.scrollIntoView({ block: "nearest" }), [target, busy]);
  const isClass = !/^\d/.test(name);
  const [, , , , count, held, share] = answer?.rows.at(-1) ?? [];
  return (
    <section class="panel wide" data-view="path" aria-busy={busy} ref={panel}>
      <header>
        <h2>{isClass ? `The path that holds most of ${name}` : `The shortest path to object ${name}`}</h2>
        {share && <small>Paths like this one hold {share} of its reachable bytes: {bytes(held!)} in {exact(count!)} {count === 1 ? "object" : "objects"}</small>}
        <div class="actions"><button aria-label="Close" onClick={close}>×</button></div>
      </header>
      {answer ? <Table columns={["via", "id", "class", "bytes", ...(isClass ? ["held count", "held bytes", "share"] : [])]} rows={answer.rows} show={objectLinks(1, showFields)} /> : <Waiting error={error} />}
    </section>
  );
}

export function DumpPanels({ source }: { source: number }) {
  const dumps = useAnswer<{ dumps: Dump[] }>("heap", { do: "dump.list", source }).answer?.dumps;
  const [picked, setPicked] = useState("");
  const [target, setTarget] = useState<{ name: string }>();
  const showPath = (name: string) => setTarget({ name });
  const [shown, setShown] = useState<{ id: string }>();
  const showFields = (id: string) => setShown({ id });
  if (!dumps) return <div aria-busy />;
  const { number: dump, complete } = dumps.find(({ number }) => String(number) === picked) ?? dumps.filter((each) => each.complete).pop() ?? dumps[0];
  const titles = Object.fromEntries(dumps.map(({ number, trigger, time }) => [number, trigger ? `${number}: ${trigger} at ${duration(time, 3)}` : String(number)]));
  const props = { source, dump, showPath };
  return (
    <div class="pair">
      <Histogram key={dump} {...props} />
      <section class="panel" data-view="dominators">
        <header>
          <h2>Dominator tree</h2>
          <div class="actions controls">
            <Menu label="Dump" value={String(dump)} choices={Object.keys(titles)} titles={titles} change={(number) => (setPicked(number), setTarget(undefined), setShown(undefined))} />
          </div>
        </header>
        {!complete && <p class="notice" role="status">This dump is incomplete: it may lack objects and roots.</p>}
        <div class="scroll tree"><Branches key={dump} {...props} id="" /></div>
      </section>
      {target && <PathPanel key={target.name} source={source} dump={dump} target={target} close={() => setTarget(undefined)} showFields={showFields} />}
      <SuspectsPanel key={`suspects ${dump}`} source={source} dump={dump} showFields={showFields} />
      {shown && <FieldsPanel key={`fields ${shown.id}`} source={source} dump={dump} object={shown} showFields={showFields} close={() => setShown(undefined)} />}
    </div>
  );
}
