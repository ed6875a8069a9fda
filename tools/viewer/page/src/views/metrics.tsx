import type { Metrics } from "../answers";
import { brief, duration, exact, on, percent } from "../format";
import { Table } from "../table";
import { defineView } from "../view";

const headlines = [
  ["size.run.value", "distinct instructions run"],
  ["size.hot.value", "of them do 90% of the work"],
  ["polymorphism.receiverCacheMissRate.value", "of virtual calls change receiver"],
];

export default defineView<Metrics>({
  id: "metrics",
  title: "Metrics",
  about: "The whole run in numbers",
  query: "metrics",
  settings: [],
  whole: true,
  wide: true,
  draw({ data: { end, metrics, collections } }) {
    const totals: [number, string][] = [
      [on(end, "bytecodes"), "bytecodes"], [on(end, "calls"), "calls"], [on(end, "bytes"), "bytes allocated"], [collections, "collections"],
    ];
    if (on(end, "calls") === 0) totals.unshift([on(end, "steps"), "steps"]);
    const tiles = [
      [duration(on(end, "clock"), 3), "on the clock", duration(on(end, "clock"), 9)],
      ...totals.filter(([value]) => value).map(([value, label]) => [brief(value), label, exact(value)]),
      ...headlines.flatMap(([name, label]) => {
        const metric = metrics.find((candidate) => candidate.name === name);
        const value = metric?.values.whole;
        return typeof value !== "number" ? [] : [[metric!.unit === "share" ? percent(value, 1) : brief(value), label, `${name} = ${value}`]];
      }),
    ];
    const spaces = ["whole", "app", "lib"];
    const available = metrics.filter(({ values }) => typeof values.whole === "number");
    return (
      <>
        <div class="tiles">{tiles.map(([value, label, title]) => <div title={title}><b>{value}</b>{label}</div>)}</div>
        {available.length > 0 && (
          <details>
            <summary>{available.length} metrics by space</summary>
            <Table columns={["metric", ...spaces, "definition"]}
              rows={available.map(({ name, values, definition }) => [name, ...spaces.map((space) => (values[space] ?? null) as number | null), definition])} />
          </details>
        )}
      </>
    );
  },
});
