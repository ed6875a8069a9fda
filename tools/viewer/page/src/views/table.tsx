import type { Totals } from "../answers";
import { exact, relativeChange, signed, unitOf } from "../format";
import { Legend } from "../plot";
import { Table, type Cell } from "../table";
import { amount, defineView, number, reference } from "../view";

interface Column {
  title: string;
  of(name: string): number;
  /** For a change, the column that it starts from. */
  base?: Column;
}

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
    const columns = data.measures.flatMap(({ name: measure }) => {
      const unit = unitOf(settings.subject, measure);
      const amounts = layers.flatMap((layer): Column[] => {
        const values = layer.data.measures.find(({ name }) => name === measure)?.values;
        if (!values) return [];
        const byName = new Map(layer.data.rows.map((row, index) => [row, values[index]]));
        return [{ title: layers.length > 1 ? `${unit} in ${layer.name}` : unit, of: (name) => byName.get(name) ?? 0 }];
      });
      const [base, ...others] = amounts;
      return [base, ...others.flatMap((amount): Column[] =>
        [amount, { title: `change in ${others.length > 1 ? amount.title : unit}`, of: (name) => amount.of(name) - base.of(name), base }])];
    });
    const show = (cell: Cell, column: number, [name]: Cell[]) => {
      if (column === 0) return <button class="link" title={String(cell)} onClick={(event) => pick(String(cell), event)}><Name name={String(cell)} /></button>;
      const before = columns[column - 1].base?.of(String(name));
      if (before === undefined) return undefined;
      const change = Number(cell);
      return <>{signed(change)} <small class="change">{change === 0 ? "" : before === 0 ? "new" : relativeChange(before, before + change)}</small></>;
    };
    const selected = new Set(data.rows.filter((_, row) => data.selected?.[row]));
    return (
      <>
        <Table
          columns={[String(settings.by), ...columns.map(({ title }) => title)]}
          rows={names.map((name) => [name, ...columns.map(({ of }) => of(name))])}
          marked={([name]) => selected.has(String(name))}
          show={show}
        />
        <Legend note={layers.length > 1 ? `The top ${settings.rows} of each trace; changes are against ${layers[0].name}`
          : `The top ${exact(data.rows.length)} of ${exact(data.groups ?? 0)}`} />
      </>
    );
  },
});
