import type { Totals } from "../answers";
import { exact, unitOf } from "../format";
import { Legend } from "../plot";
import { Table } from "../table";
import { amount, defineView, number, reference } from "../view";

/** A descriptor is faint, as it only tells overloads apart. */
function Name({ name }: { name: string }) {
  const [, start, descriptor] = /^(.[^(]*)(.*)$/s.exec(name) ?? [];
  return <>{start}<small>{descriptor}</small></>;
}

export default defineView<Totals>({
  id: "table",
  title: "Table",
  about: "All amounts for each entity",
  query: "totals",
  prefer: ["MethodEntry"],
  settings: [reference("by", "By"), { ...amount(), label: "Top by" }, number("rows", "Rows", 100, 1, 5000)],
  overlays: true,
  draw({ data, layers, settings, pick }) {
    const names = [...new Set(layers.flatMap((layer) => layer.data.rows))];
    const columns = layers.flatMap((layer) => layer.data.measures.map(({ name, values }) => ({
      title: unitOf(settings.subject, name) + (layers.length > 1 ? ` in ${layer.name}` : ""),
      of: new Map(layer.data.rows.map((row, index) => [row, values[index]])),
    })));
    const selected = new Set(data.rows.filter((_, row) => data.selected?.[row]));
    return (
      <>
        <Table
          columns={[String(settings.by), ...columns.map(({ title }) => title)]}
          rows={names.map((name) => [name, ...columns.map(({ of }) => of.get(name) ?? 0)])}
          marked={([name]) => selected.has(String(name))}
          show={(cell, column) => (column > 0 ? undefined
            : <button class="link" title={String(cell)} onClick={(event) => pick(String(cell), event)}><Name name={String(cell)} /></button>)}
        />
        <Legend note={`The top ${exact(data.rows.length)} of ${exact(data.groups ?? 0)}`} />
      </>
    );
  },
});
