// Draws the tiles of a space. Only the rows in view are painted, so any number and zoom will do.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Pen } from "../plot";
import { hideTip, showTip } from "../tip";
import { isEnum, isUsed, neutral, shares, valueText, type Look } from "./look";
import { controls, marksOf, withMarks, type Marks, type Space } from "./state";
import type { Watch } from "./use_watch";

export const margin = 3;
/** In place of tiles that are left out. */
export const gap = -1;
const paleAlpha = 0.2;

/** Gives a function that paints tiles as rows of squares, `pitch` apart. */
export function tilePainter(space: Space, marks: Marks, look: Look) {
  const layers = look.streams(space).map((stream) =>
    ({ stream, colours: look.swatches(stream).map(({ colour }) => colour), share: shares(space, stream) }));
  const style = look.style(space);
  const tint = layers.find(({ stream }) => stream === look.tint(space));
  const strips = layers.filter((layer) => layer !== tint);
  const [unused, cursor, marker, separator, link] = (["Unused", "Cursor", "Marker", "Separator", "Link"] as const).map((part) => look.partColour(part));
  const marked = new Set(marks.tiles);
  const markerColours = new Map(marks.colours);

  function paintTile(pen: Pen, tile: number, x: number, y: number, size: number): void {
    if (!isUsed(space.control[tile])) return pen.box(x, y, size, size, unused, space.control[tile] & controls.unused ? 0.35 : 1);
    const width = size / strips.length;
    strips.forEach(({ stream, colours, share }, index) => {
      const left = x + index * width;
      if (isEnum(stream)) return pen.box(left, y, width, size, colours[stream.values[tile]], colours[stream.values[tile]] === neutral ? paleAlpha : 1);
      const colour = tint?.colours[tint.stream.values[tile]] ?? colours[0];
      const full = share(tile);
      pen.box(left, y, width, size, colour, paleAlpha + (style === "shades" ? (1 - paleAlpha) * full : 0));
      const height = full > 0 && style !== "shades" ? Math.max(1, Math.round(full * size)) : 0;
      pen.box(left, y + size - height, width, height, colour);
    });
  }

  return (pen: Pen, tiles: number[], columns: number, pitch: number, top: number): void => {
    const between = pitch >= 18 ? 4 : pitch >= 9 ? 2 : 1;
    const size = pitch - between;
    const each = (paint: (tile: number, x: number, y: number) => void) => {
      tiles.forEach((tile, place) => tile !== gap && paint(tile, margin + (place % columns) * pitch, top + Math.floor(place / columns) * pitch));
    };
    const outline = (x: number, y: number, out: number, colour: string) =>
      pen.stroke(colour, between > 1 ? 2 : 1, 1, (path) => path.rect(x - out, y - out, size + 2 * out, size + 2 * out));
    pen.box(0, 0, pen.width, pen.height, look.partColour("Background"));
    each((tile, x, y) => {
      paintTile(pen, tile, x, y, size);
      if (space.control[tile] & controls.link) pen.box(x + size, y + size / 2 - between / 2, between, between, link);
      if (space.control[tile] & controls.separator) pen.box(x - Math.ceil(between * 0.75), y - 1, Math.ceil(between / 2), size + 2, separator);
    });
    tiles.forEach((tile, place) => tile === gap &&
      pen.text("…", margin + (place % columns) * pitch + size / 2, top + Math.floor(place / columns) * pitch + size / 3, pen.faint, "center"));
    each((tile, x, y) => marked.has(tile) && outline(x, y, -1, markerColours.get(tile) ?? marker));
    each((tile, x, y) => tile === marks.cursor && outline(x, y, 1, cursor));
  };
}

const usualHeight = 230;
const mostHeight = 480;
const zoomStep = 1.3;

interface Props { watch: Watch; look: Look; space: Space; places: number[] }

export function Tiles({ watch, look, space, places }: Props) {
  const count = places.length;
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const lastMarked = useRef(0);
  const pointer = useRef<MouseEvent>();
  const [width, setWidth] = useState(0);
  const [scrolled, setScrolled] = useState(0);
  const marks = marksOf(watch.state, space);
  const cursorPlace = marks.cursor < 0 ? -1 : places.indexOf(marks.cursor);
  const fitted = Math.max(7, Math.min(40, Math.sqrt((width * usualHeight) / Math.max(1, count))));
  const pitch = Math.max(3, Math.round(fitted * zoomStep ** look.zoom(space)));
  const columns = Math.max(1, Math.floor((width - margin) / pitch));
  const fullHeight = width && Math.ceil(count / columns) * pitch + 2 * margin;
  const height = Math.min(fullHeight, mostHeight);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(frame.current!.clientWidth));
    observer.observe(frame.current!);
    return () => (observer.disconnect(), hideTip());
  }, []);
  useLayoutEffect(() => {
    if (width === 0) return;
    Object.assign(canvas.current!, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = canvas.current!.getContext("2d")!;
    context.scale(devicePixelRatio, devicePixelRatio);
    const row = Math.floor(scrolled / pitch);
    const end = Math.min(count, (row + Math.ceil(height / pitch) + 1) * columns);
    tilePainter(space, marks, look)(new Pen(context, width, height), places.slice(row * columns, end), columns, pitch, margin + row * pitch - scrolled);
  });
  useLayoutEffect(() => {
    const top = Math.floor(cursorPlace / columns) * pitch;
    if (cursorPlace >= 0 && (top < scrolled || top + pitch > scrolled + height)) frame.current!.scrollTop = top - height / 2;
  }, [marks.cursor, pitch]);

  // The event, the zoom or the scrolling may change under a pointer that rests.
  useLayoutEffect(() => pointer.current && describe(pointer.current));

  const tileAt = ({ clientX, clientY }: MouseEvent): number | undefined => {
    const box = canvas.current!.getBoundingClientRect();
    const [offsetX, offsetY] = [clientX - box.x, clientY - box.y];
    const column = Math.floor((offsetX - margin) / pitch);
    const tile = places[Math.floor((offsetY + scrolled - margin) / pitch) * columns + column];
    return column >= 0 && column < columns && tile !== gap ? tile : undefined;
  };
  const describe = (event: MouseEvent) => {
    const tile = tileAt(event);
    if (tile === undefined) return hideTip();
    const values = space.streams.map((stream) => `${stream.name}: ${valueText(space, stream, tile)}`);
    showTip(event, [`${space.tileTitle} ${tile}`, ...(isUsed(space.control[tile]) ? values : ["not in use"]), ...(marks.tiles.includes(tile) ? ["marked"] : [])]);
  };
  const point = (tile?: number) => watch.send("cursor", { space: space.id, tile }, (state) => withMarks(state, space, { cursor: tile ?? -1 }), `cursor ${space.id}`);
  const mark = (tile: number, stretch: boolean) => {
    const other = stretch ? lastMarked.current : tile;
    const [first, last, marked] = [Math.min(tile, other), Math.max(tile, other), stretch || !marks.tiles.includes(tile)];
    watch.send("mark", { space: space.id, first, last, marked }, (state) => withMarks(state, space, {
      tiles: marksOf(state, space).tiles.filter((each) => each < first || each > last)
        .concat(marked ? Array.from({ length: last - first + 1 }, (_, each) => first + each) : []),
    }));
    lastMarked.current = tile;
  };
  const onKey = (event: KeyboardEvent) => {
    const step = new Map([["ArrowLeft", -1], ["ArrowRight", 1], ["ArrowUp", -columns], ["ArrowDown", columns]]).get(event.key);
    const place = Math.max(0, Math.min(count - 1, cursorPlace + (step ?? 0)));
    if (step) point(places[places[place] === gap ? place + Math.sign(step) : place]);
    else if (event.key === "Escape") point();
    else if (event.key.toLowerCase() === "m" && marks.cursor >= 0) mark(marks.cursor, event.shiftKey);
    else return;
    event.preventDefault();
  };

  return (
    <div class="tile-frame" ref={frame} style={{ height }} onScroll={() => setScrolled(frame.current!.scrollTop)}>
      <div style={{ height: fullHeight }}>
        <canvas
          ref={canvas} role="img" tabIndex={0} aria-label={`The tiles of ${space.name}`} data-drawn={width > 0} style={{ width, height }}
          onPointerMove={(event) => ((pointer.current = event), describe(event))}
          onPointerLeave={() => ((pointer.current = undefined), hideTip())}
          onClick={(event) => {
            const tile = tileAt(event);
            if (event.shiftKey && tile !== undefined) mark(tile, true);
            else point(tile === marks.cursor ? undefined : tile);
          }}
          onContextMenu={(event) => {
            const tile = tileAt(event);
            if (tile === undefined) return;
            event.preventDefault();
            mark(tile, false);
          }}
          onKeyDown={onKey}
        />
      </div>
    </div>
  );
}
