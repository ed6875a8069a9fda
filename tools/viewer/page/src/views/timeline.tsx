import type { Timeline } from "../answers";
import { miss, nth } from "../colours";
import { brief, duration, exact, on, unitOf } from "../format";
import { eachCell } from "../hotspot";
import { Legend, Plot, type Handlers, type Pen } from "../plot";
import { axisHeight, TimeAxis } from "../time_axis";
import { defineView, number, time } from "../view";

const heapHeight = 44;

export default defineView<Timeline>({
  id: "timeline",
  title: "Timeline",
  about: "Threads, collections and the heap",
  query: "timeline",
  prefer: ["InstructionStart", "MethodEntry", "ObjectAlloc"],
  settings: [{ key: "by", property: "reference", only: ["thread"] }, time("clock"), number("rows", "Threads", 8, 1, 1000)],
  wide: true,
  draw(props) {
    const { data, settings } = props;
    const laneHeight = data.rows.length > 3 ? 20 : 34;
    const top = data.collections.length ? heapHeight : 0;
    const height = top + data.rows.length * laneHeight;
    const unit = unitOf(settings.subject);

    const paint = (pen: Pen): Handlers => {
      const left = Math.min(150, Math.round(pen.width / 4));
      const axis = new TimeAxis(props, { x: left, y: 0, width: pen.width - left, height });
      // For each pixel, so that a burst too short to see does not set the scale.
      const pixels = data.rows.map(() => new Float64Array(pen.width));
      eachCell(data, (column, row, value) => {
        const [x, width] = axis.column(data.edges, column);
        for (let at = x; at < x + width; at++) pixels[row][at] += value / width;
      });
      const most = Math.max(...pixels.map((lane) => Math.max(...lane)));
      data.rows.forEach((name, row) => {
        const bottom = top + (row + 1) * laneHeight;
        pen.box(left, bottom - 1, pen.width, 1, pen.rule, 0.6);
        pen.text(name, left - 8, bottom - laneHeight / 2, pen.ink, "right", left - 10);
        pixels[row].forEach((value, x) => {
          const bar = Math.max(2, (laneHeight - 3) * Math.sqrt(value / most));
          if (value) pen.box(x, bottom - 1 - bar, 1, bar, nth(row));
        });
      });
      const fullest = Math.max(1, ...data.collections.map((gc) => Math.max(gc.before, gc.after)));
      const level = (bytes: number) => heapHeight - 3 - ((heapHeight - 6) * bytes) / fullest;
      const place = (value: number) => Math.max(left, axis.x(value));
      if (top) pen.text(`GCs, heap to ${brief(fullest)}B`, left - 8, top / 2, pen.ink, "right", left - 10);
      for (const gc of data.collections) pen.box(place(gc.from), 0, Math.max(1, place(gc.to) - place(gc.from)), top, miss, 0.45);
      pen.stroke(pen.faint, 1.2, 1, (path) => data.collections.forEach((gc) => {
        path.lineTo(place(gc.from), level(gc.before || gc.after));
        path.lineTo(place(gc.to), level(gc.after));
      }));
      axis.draw(pen);
      return {
        ...axis.handlers(),
        at: (x, y) => {
          if (y < top) {
            const gc = data.collections.find(({ from, to }) => x >= place(from) - 3 && x <= place(to) + 3);
            return gc && { tip: [`GC ${gc.label}`, duration(gc.nanos), `${exact(gc.before)} bytes before, ${exact(gc.after)} after`] };
          }
          const row = Math.floor((y - top) / laneHeight);
          if (row >= data.rows.length) return undefined;
          const column = axis.columnAt(data.edges, x);
          let [here, total] = [0, 0];
          eachCell(data, (cellColumn, cellRow, value) => {
            if (cellRow === row) total += value;
            if (cellRow === row && cellColumn === column) here = value;
          });
          const tip = [data.rows[row], `${exact(total)} ${unit} in all`];
          if (column >= 0) tip.splice(1, 0, `${exact(here)} ${unit} in ${axis.describe(data.edges, column)}`);
          return { tip, click: (event) => props.pick(data.rows[row], event) };
        },
      };
    };
    const notes = ["Drag to select a time"];
    if (data.applicationOnly) notes.push("time in the library is blank");
    if (data.rows.length < (data.groups ?? 0)) notes.push(`the busiest ${data.rows.length} of ${data.groups} threads`);
    if (data.stride > 1) notes.push(`one GC in ${data.stride}`);
    return (
      <>
        <Plot label={`Threads over ${duration(on(data.range[1], "clock"))}`} height={height + axisHeight} paint={paint} />
        <Legend note={notes.join("; ")} />
      </>
    );
  },
});
