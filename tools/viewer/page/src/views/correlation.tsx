import type { Pairs } from "../answers";
import { chosen, hit } from "../colours";
import { exact, shortName, unitOf } from "../format";
import { Legend, Plot, type Handlers, type Pen } from "../plot";
import { nearest } from "../labels";
import { amount, choice, defineView, fixed, number, reference } from "../view";

const bottom = 110;

/** A lambda goes by its target, as there is no room for both. */
const columnName = (name: string): string => /\$\$Lambda\{(.*?)\}/.exec(name)?.[1] ?? shortName(name);

export default defineView<Pairs>({
  id: "correlation",
  title: "Correlation",
  about: "Which entities meet in one event",
  query: "pairs",
  prefer: ["VirtualCall", "MethodEntry"],
  settings: [
    reference("by", "Rows", "site"),
    reference("with", "Columns", "receiver", "type", "method"),
    amount(),
    choice("sort", "Sort", "total", "name"),
    number("partners", "Least dots in a row", 1, 1, 1000),
    number("pairs", "Dots", 45, 1, 20000),
    fixed("cut", "rows"),
  ],
  draw({ data, settings, pick, select }) {
    const order = (names: string[]) => (settings.sort === "name" ? [...names].sort() : names);
    const [rows, columns] = [order(data.rows), order(data.others)];
    const rowHeight = Math.min(18, 560 / rows.length);
    const height = Math.ceil(rows.length * rowHeight);
    const most = data.pairs.reduce((greatest, [, , value]) => Math.max(greatest, Math.abs(value)), 1);
    const paint = (pen: Pen): Handlers => {
      const left = Math.min(220, Math.round(pen.width / 3));
      const columnWidth = Math.min(40, (pen.width - left - 8) / columns.length);
      const [rowAt, columnAt] = [rows, columns].map((names) => new Map(names.map((name, index) => [name, index + 0.5])));
      for (let row = 0; row < rows.length; row += Math.ceil(11 / rowHeight)) {
        const y = (row + 0.5) * rowHeight;
        pen.box(left, Math.floor(y), columns.length * columnWidth, 1, pen.rule, 0.6);
        pen.text(shortName(rows[row]), left - 6, Math.max(6, y), pen.faint, "right", left - 8);
      }
      for (let column = 0; column < columns.length; column += Math.ceil(14 / columnWidth)) {
        const x = left + (column + 0.5) * columnWidth;
        pen.box(Math.floor(x), 0, 1, height, pen.rule, 0.6);
        pen.context.save();
        pen.context.translate(x, height + 8);
        pen.context.rotate(-Math.PI / 3.4);
        pen.text(columnName(columns[column]), 0, 0, pen.faint, "right", bottom + 12);
        pen.context.restore();
      }
      const largest = Math.max(2.5, Math.min(7, rowHeight / 2, columnWidth / 2));
      const dots = data.pairs.map(([row, other, value]) => ({
        row, other, value,
        x: left + columnAt.get(data.others[other])! * columnWidth,
        y: rowAt.get(data.rows[row])! * rowHeight,
        radius: Math.max(1.2, largest * Math.min(1, Math.abs(value / most)) ** 0.25),
      }));
      for (const dot of dots) pen.dot(dot.x, dot.y, dot.radius, data.selected?.[dot.row] ? chosen : hit);
      return {
        area: { x: left, y: 0, width: pen.width - left, height },
        brush: (box) => select(undefined, rows.slice(Math.floor(box.y / rowHeight), Math.ceil((box.y + box.height) / rowHeight))),
        at: (x, y) => {
          const dot = nearest(dots, x, y);
          const name = dot ? data.rows[dot.row] : x < left ? rows[Math.floor(y / rowHeight)] : undefined;
          if (name === undefined) return undefined;
          const partners = dots.filter(({ row }) => data.rows[row] === name);
          const lines = (dot ? [dot] : partners.slice(0, 12))
            .map(({ other, value }) => `${exact(value)} ${unitOf(settings.subject, settings.measure)} with ${data.others[other]}`);
          if (!dot && partners.length > lines.length) lines.push(`and ${exact(partners.length - lines.length)} more`);
          return { tip: [name, ...lines], click: (event) => pick(name, event) };
        },
      };
    };
    return (
      <>
        <Plot label={`${settings.by} against ${settings.with}`} height={height + bottom} paint={paint} />
        <Legend note={`The top ${exact(rows.length)} of ${exact(data.rowGroups)} rows, each with all its dots. A site with several dots is polymorphic`} />
      </>
    );
  },
});
