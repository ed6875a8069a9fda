// Places labels beside points, most important first, and leaves out those that would overlap.
import { themed } from "./colours";
import { shortName } from "./format";
import type { Box, Pen } from "./plot";

export function drawLabels(pen: Pen, labels: { text: string; x: number; y: number; radius: number }[]): void {
  const taken: Box[] = [];
  for (const { text, x, y, radius } of labels) {
    const width = Math.min(pen.measure(text), 180);
    const left = x + radius + 3 + width > pen.width ? x - radius - 3 - width : x + radius + 3;
    const overlaps = (box: Box) => left < box.x + box.width + 4 && box.x < left + width + 4 && Math.abs(box.y - y) < box.height;
    if (taken.some(overlaps)) continue;
    taken.push({ x: left, y, width, height: 13 });
    pen.box(left - 1, y - 6, width + 2, 12, themed("panel"), 0.6);
    pen.text(text, left, y, pen.ink, "left", 180);
  }
}

/** Names a frame; if the room is short, by its method alone, as its neighbours mostly share its class. */
export function drawFrameName(pen: Pen, name: string, x: number, y: number, room: number): void {
  const short = shortName(name);
  pen.text(pen.measure(short) <= room ? short : short.slice(short.lastIndexOf(".") + 1), x, y, "#14171c", "left", room);
}

/** The point under the pointer; of several, the nearest. */
export function nearest<T extends { x: number; y: number; radius: number }>(points: T[], x: number, y: number): T | undefined {
  const distance = (point: T) => Math.hypot(point.x - x, point.y - y);
  return points.filter((point) => distance(point) <= point.radius + 3).sort((a, b) => distance(a) - distance(b))[0];
}
