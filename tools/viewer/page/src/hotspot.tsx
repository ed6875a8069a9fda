// What the four hotspot views share: entities against time. They differ in how a cell is painted.
import type { Series } from "./answers";
import { chosen } from "./colours";
import { exact, on, shortName, unitOf } from "./format";
import { Legend, Plot, type Handlers, type Pen } from "./plot";
import { axisHeight, TimeAxis } from "./time_axis";
import { choice, number, type Slot, type ViewProps } from "./view";

export interface Painter {
  colour(paint: number, name: string, data: Series, value: number): string;
  explain?(paint: number, value: number, data: Series): string;
  /** Cells are not shaded by their value. */
  solid?: boolean;
  legend?: [string, string][];
}

export const rowSlots: Slot[] = [
  choice("sort", "Sort", "first seen", "name", "total"),
  number("rows", "Rows", 150, 1, 1000),
];

export function eachCell({ cells }: Series, visit: (column: number, row: number, value: number, paint: number) => void): void {
  for (let i = 0; i < cells.length; i += 4) visit(cells[i], cells[i + 1], cells[i + 2], cells[i + 3]);
}

function orderRows({ layers, settings }: ViewProps<Series>): string[] {
  const names = new Set<string>();
  for (const { data } of layers) {
    if (settings.sort === "first seen") eachCell(data, (_, row) => names.add(data.rows[row]));
    data.rows.forEach((name) => names.add(name));
  }
  return settings.sort === "name" ? [...names].sort() : [...names];
}

const labelHeight = 12;

export function Hotspot({ props, painter }: { props: ViewProps<Series>; painter: Painter }) {
  const { layers, settings } = props;
  const names = orderRows(props);
  const place = new Map(names.map((name, index) => [name, index]));
  const rowHeight = Math.max(1, Math.min(18, Math.floor(480 / Math.max(1, names.length))));
  const unit = unitOf(settings.subject, settings.measure);

  const paint = (pen: Pen): Handlers => {
    const left = Math.min(220, Math.round(pen.width / 4));
    const axis = new TimeAxis(props, { x: left, y: 0, width: pen.width - left, height: names.length * rowHeight });
    for (const { data, colour } of layers) {
      // By value for each step, since columns differ in length.
      const rate = (column: number, value: number) => Math.abs(value) / (on(data.edges[column + 1], "steps") - on(data.edges[column], "steps"));
      let most = 0;
      eachCell(data, (column, _, value) => (most = Math.max(most, rate(column, value))));
      const columns = data.edges.slice(1).map((_, column) => axis.column(data.edges, column));
      const someChosen = data.selected?.includes(0);
      eachCell(data, (column, row, value, cellPaint) => {
        const shade = painter.solid ? 1 : 0.2 + 0.8 * Math.min(1, (3 * rate(column, value)) / most) ** 0.3;
        const own = layers.length > 1 ? colour : painter.colour(cellPaint, data.rows[row], data, value);
        const [x, width] = columns[column];
        pen.box(x, place.get(data.rows[row])! * rowHeight, width, rowHeight - (rowHeight > 5 ? 1 : 0),
          someChosen && data.selected![row] ? chosen : own, layers.length > 1 ? 0.65 * shade : shade);
      });
    }
    const every = Math.ceil(labelHeight / rowHeight);
    for (let row = Math.floor(every / 2); row < names.length; row += every) {
      pen.text(shortName(names[row]), left - 8, (row + 0.5) * rowHeight, pen.faint, "right", left - 10);
      if (every > 1) pen.box(left - 5, Math.floor((row + 0.5) * rowHeight), 4, 1, pen.faint);
    }
    axis.draw(pen);
    return {
      ...axis.handlers(),
      brush: (box) => props.select(axis.timeOf(box), box.height >= axis.area.height ? undefined
        : names.slice(Math.floor(box.y / rowHeight), Math.ceil((box.y + box.height) / rowHeight))),
      at: (x, y) => {
        const name = names[Math.floor(y / rowHeight)];
        if (name === undefined) return undefined;
        const tip = [name];
        for (const layer of layers) {
          const { data } = layer;
          const column = axis.columnAt(data.edges, x);
          const row = data.rows.indexOf(name);
          let total = 0;
          eachCell(data, (cellColumn, cellRow, value, cellPaint) => {
            if (cellRow !== row) return;
            total += value;
            if (cellColumn !== column) return;
            tip.push(`${exact(value)} ${unit} in ${axis.describe(data.edges, column)}`);
            if (painter.explain) tip.push(painter.explain(cellPaint, value, data));
          });
          tip.push(`${exact(total)} ${unit} in all${layers.length > 1 ? ` in ${layer.name}` : ""}`);
        }
        return { tip, click: (event) => props.pick(name, event) };
      },
    };
  };
  const thinned = rowHeight < labelHeight ? "; hover for the names between the labels" : "";
  return (
    <>
      <Plot label={`${names.length} rows against ${settings.axis}`} height={names.length * rowHeight + axisHeight} paint={paint} />
      <Legend items={layers.length > 1 ? [] : painter.legend}
        note={`The top ${exact(props.data.rows.length)} of ${exact(props.data.groups ?? 0)}${thinned}`} />
    </>
  );
}
