import type { Totals } from "../answers";
import { chosen } from "../colours";
import { exact, percent, shortName, unitOf } from "../format";
import { Legend } from "../plot";
import { amount, choice, defineView, number, reference } from "../view";

export default defineView<Totals>({
  id: "bars",
  title: "Bar chart",
  about: "An amount for each entity",
  query: "totals",
  prefer: ["InstructionStart", "MethodEntry", "ObjectAlloc"],
  settings: [reference("by", "By"), amount(), choice("sort", "Sort", "total", "name"), number("rows", "Rows", 25, 1, 1000)],
  overlays: true,
  draw({ layers, settings, pick }) {
    const bars = layers.map(({ data, colour }) => {
      const { values, total } = data.measures.find(({ name }) => name === settings.measure) ?? data.measures[0];
      return { colour, total, of: new Map(data.rows.map((name, row) => [name, [values[row], data.selected?.[row] ?? 0]])) };
    });
    const longest = (name: string) => Math.max(...bars.map((bar) => Math.abs(bar.of.get(name)?.[0] ?? 0)));
    const names = [...new Set(layers.flatMap(({ data }) => data.rows))].sort();
    if (settings.sort === "total") names.sort((a, b) => longest(b) - longest(a));
    const most = Math.max(...names.map(longest));
    const unit = unitOf(settings.subject, settings.measure);
    const summary = ({ groups = 0, withLibrary }: Totals, total: number) => `${exact(total)} ${unit} over ${exact(groups)} rows` +
      (withLibrary === undefined || withLibrary === total ? "" : `, and ${exact(withLibrary - total)} more in the library`);
    return (
      <>
        <div class="bars scroll">
          {names.map((name) => (
            <button class="row" title={name} onClick={(event) => pick(name, event)}>
              <span class="name">{shortName(name)}</span>
              <span class="tracks">
                {bars.map(({ colour, total, of }) => {
                  const [value, selected] = of.get(name) ?? [0, 0];
                  return (
                    <>
                      <span class="track">
                        <i style={{ width: `${(100 * Math.abs(value)) / most}%`, background: colour }} />
                        <i style={{ width: `${(100 * Math.abs(selected)) / most}%`, background: chosen }} />
                      </span>
                      <span class="value">{exact(value)}</span>
                      <span class="share">{percent(value, total)}</span>
                    </>
                  );
                })}
              </span>
            </button>
          ))}
        </div>
        <Legend note={layers.map(({ data }, i) => summary(data, bars[i].total)).join("; ")} />
      </>
    );
  },
});
