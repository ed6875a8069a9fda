// Tiles against time, under the bytes in use.
import { scaleLinear } from "d3-scale";
import { useEffect, useMemo, useState } from "preact/hooks";
import { chosen } from "../colours";
import { Menu } from "../controls";
import { duration, exact } from "../format";
import { inside, Legend, Plot, type Box, type Pen } from "../plot";
import { useAnswer } from "../use_answer";
import { bytes, isEnum, type Look } from "./look";
import type { Frame, Picture } from "./state";
import type { Watch } from "./use_watch";

const refreshMilliseconds = 700;
const [left, chartHeight, cellsTop, cellsHeight, axisHeight] = [76, 56, 66, 200, 20];

function useThrottled(value: number): number {
  const [held, setHeld] = useState(value);
  const [resting, setResting] = useState(false);
  useEffect(() => {
    if (resting || held === value) return;
    setHeld(value);
    setResting(true);
    setTimeout(() => setResting(false), refreshMilliseconds);
  });
  return held;
}

/** One pixel for each cell. */
function cellImage({ columns, rows: { length: rows }, cells, fills }: Picture, colours: string[], named: boolean): HTMLCanvasElement {
  const image = new ImageData(columns.length, rows);
  const channels = colours.map((colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)));
  cells.forEach((cell, index) => {
    const at = 4 * ((index % rows) * columns.length + Math.floor(index / rows));
    const colour = channels[named ? cell : 0];
    if (cell < 0 || !colour) return;
    image.data.set(colour, at);
    image.data[at + 3] = 55 + 2 * (named ? (fills[index] ?? 100) : cell);
  });
  const canvas = Object.assign(document.createElement("canvas"), { width: columns.length, height: rows });
  canvas.getContext("2d")!.putImageData(image, 0, 0);
  return canvas;
}

function paintBytes(pen: Pen, { columns }: Picture, area: Box): void {
  const most = Math.max(1, ...columns.map(({ committed, used }) => Math.max(committed, used)));
  const y = scaleLinear([0, most], [chartHeight, 6]);
  const width = area.width / columns.length;
  columns.forEach(({ used, committed }, column) => {
    const from = Math.round(left + column * width);
    const across = Math.round(left + (column + 1) * width) - from;
    pen.box(from, y(committed), across, chartHeight - y(committed), pen.rule, 0.6);
    pen.box(from, y(used), across, chartHeight - y(used), pen.faint, 0.8);
  });
  pen.text(bytes(most), left - 8, 10, pen.faint, "right");
  pen.text("in use", left - 8, chartHeight - 6, pen.faint, "right");
}

export function HistoryPanel({ watch, look, frame }: { watch: Watch; look: Look; frame: Frame }) {
  const { state } = watch;
  const [range, setRange] = useState<[number, number]>();
  const space = frame.spaces.find(({ name }) => name === look.get("history space")) ?? frame.spaces[0];
  const stream = space.streams.find(({ name }) => name === look.get("history stream")) ?? space.streams[0];
  const count = useThrottled(state.count);
  const [from, to] = range ?? [0, count];
  const request = { do: "picture", source: state.source, space: space.id, stream: space.streams.indexOf(stream), from, to, columns: 500, rows: cellsHeight };
  const { answer, error, busy } = useAnswer<Picture>("heap", request);
  const picture = answer?.space === request.space && answer.stream === request.stream ? answer : undefined;
  const swatches = look.swatches(stream);
  const colours = swatches.map(({ colour }) => colour);
  const image = useMemo(() => picture && cellImage(picture, colours, isEnum(stream)), [picture, colours.join()]);

  function paint(pen: Pen) {
    if (!picture || !image) return {};
    const { columns, rows, cells } = picture;
    const area = { x: left, y: 0, width: pen.width - left - 2, height: cellsTop + cellsHeight };
    const x = scaleLinear([picture.from, picture.to], [left, left + area.width]);
    const columnAt = (at: number) => Math.min(columns.length - 1, Math.floor(((at - left) / area.width) * columns.length));
    paintBytes(pen, picture, area);
    pen.context.imageSmoothingEnabled = false;
    pen.context.drawImage(image, left, cellsTop, area.width, cellsHeight);
    pen.text(`${space.tileTitle} ${rows[0][0]}`, left - 8, cellsTop + 6, pen.faint, "right", left - 8);
    pen.text(exact(rows[rows.length - 1][1] - 1), left - 8, area.height - 6, pen.faint, "right");
    for (const index of x.ticks(area.width / 130).filter((tick) => Number.isInteger(tick) && x(tick) < pen.width - 70)) {
      const { time } = columns[columnAt(x(index + 0.5))];
      pen.box(x(index), area.height, 1, 5, pen.faint);
      pen.text(`${exact(index)} · ${duration(time, 3)}`, x(index) + 3, area.height + 12);
    }
    if (frame.index >= picture.from && frame.index < picture.to) {
      const width = Math.max(2, x(1) - x(0));
      pen.stroke(chosen, 2, 1, (path) => path.rect(x(frame.index), 1, width, area.height));
    }
    return {
      area,
      brush(box: Box) {
        const first = Math.floor(x.invert(box.x));
        setRange([first, Math.max(first + 1, Math.ceil(x.invert(box.x + box.width)))]);
      },
      at(atX: number, atY: number) {
        if (!inside(area, atX, atY)) return undefined;
        const { index, event, time, used, committed } = columns[columnAt(atX)];
        const tip = [`Event ${index}: ${state.eventNames[event]}`, `${duration(time)}: ${bytes(used)} of ${bytes(committed)} in use`];
        const row = Math.floor(((atY - cellsTop) / cellsHeight) * rows.length);
        const cell = row < 0 ? -1 : cells[columnAt(atX) * rows.length + row];
        const [first, end] = rows[Math.max(0, row)];
        const tiles = end - first === 1 ? first : `${first} to ${end - 1}`;
        if (cell >= 0) tip.push(`${space.tileTitle} ${tiles}: ${isEnum(stream) ? stream.names[cell] : `${cell}%`}`);
        return { tip, click: () => watch.send("seek", { to: index }) };
      },
    };
  }

  const sampled = picture && picture.columns.length < picture.to - picture.from;
  return (
    <section class="panel" data-view="history" aria-busy={!state.playing && (busy || count !== state.count)}>
      <header>
        <h2>History</h2>
        <div class="actions controls">
          {range && <button onClick={() => setRange(undefined)}>Whole history</button>}
          {frame.spaces.length > 1 && <Menu label="Space" value={space.name} choices={frame.spaces.map(({ name }) => name)} change={(name) => look.set("history space", name)} />}
          <Menu label="Stream" value={stream.name} choices={space.streams.map(({ name }) => name)} change={(name) => look.set("history stream", name)} />
        </div>
      </header>
      {error ? <p class="empty">{error}</p> : <Plot label="Tiles against time" height={cellsTop + cellsHeight + axisHeight} paint={paint} />}
      <Legend items={swatches.map(({ colour, label }) => [colour, label])}
        note={`${sampled ? `${picture.columns.length} of ${exact(picture.to - picture.from)} events. ` : ""}Click to go to an event, and drag to zoom`} />
    </section>
  );
}
