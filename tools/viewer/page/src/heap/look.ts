// How tiles look and read. The settings are part of the layout, which anyone may have written.
import { format } from "d3-format";
import { chosen, nth, themed } from "../colours";
import { exact } from "../format";
import type { Session } from "../session";
import { controls, presentations, type Space, type Stream } from "./state";

export const styles = { combined: "coloured bars", bars: "bars side by side", shades: "colours side by side" };
export const parts = ["Background", "Unused", "Cursor", "Marker", "Separator", "Link"] as const;

/** For what should not draw the eye. */
export const neutral = "#9aa4b2";
const kindColours: [RegExp, string][] = [
  [/^(free|empty|unused|same)$/i, neutral], [/eden|young/i, "#2aa876"], [/survivor/i, "#e0b229"], [/^to-space|trash/i, "#e8772e"],
  [/humongous|large/i, "#8d6bd6"], [/archive|pinned/i, "#22a3bd"], [/old|regular|small|occupied/i, "#3d7fe0"],
  [/collection set/i, "#d1495b"], [/^other$/i, "#d668b1"],
];
const isColour = (text: unknown): text is string => typeof text === "string" && /^#[0-9a-f]{6}$/i.test(text);
const long = (colour: string): string => colour.trim().replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");

export class Look {
  private readonly saved: Record<string, string>;

  constructor(private readonly session: Session) {
    this.saved = session.layout.pages?.heap ?? {};
  }

  get(key: string): string {
    return Object.hasOwn(this.saved, key) ? String(this.saved[key]) : "";
  }

  set(key: string, value: string): void {
    this.save({ ...this.saved, [key]: value });
  }

  resetColours(): void {
    this.save(Object.fromEntries(Object.entries(this.saved).filter(([key]) => !key.startsWith("colour "))));
  }

  private save(heap: Record<string, string>): void {
    this.session.update({ pages: { ...this.session.layout.pages, heap } });
  }

  private colour(name: string, usual: string): string {
    const picked = this.get(`colour ${name}`);
    return isColour(picked) ? picked : usual;
  }

  partColour(part: (typeof parts)[number]): string {
    const themedAs = { Background: "panel", Unused: "rule", Cursor: "ink", Separator: "faint", Link: "ink" };
    return this.colour(part, part === "Marker" ? chosen : long(themed(themedAs[part])));
  }

  /** The colours of a stream, each with the name under which it is set: one for each of its names, or else one. */
  swatches(stream: Stream): { key: string; label: string; colour: string }[] {
    const swatch = (key: string, label: string, usual: string) => ({ key, label, colour: this.colour(key, usual) });
    if (!isEnum(stream)) return [swatch(`of ${stream.name}`, stream.name, isColour(stream.colour) ? stream.colour : nth(0))];
    return stream.names.map((name, index) =>
      swatch(`of ${stream.name} ${name}`, name, kindColours.find(([kind]) => kind.test(name))?.[1] ?? nth(index)));
  }

  style(space: Space): keyof typeof styles {
    const style = this.get(`style ${space.name}`);
    return style === "bars" || style === "shades" ? style : "combined";
  }

  streams(space: Space): Stream[] {
    const picked = this.get(`streams ${space.name}`).split(",");
    const streams = space.streams.filter((_, index) => picked.includes(String(index)));
    return streams.length > 0 ? streams : space.streams.slice(0, space.owner ? 1 : 2);
  }

  /** The stream whose colours the bars of the others take, if any. */
  tint(space: Space): Stream | undefined {
    const streams = this.streams(space);
    return this.style(space) === "combined" && !streams.every(isEnum) ? streams.find(isEnum) : undefined;
  }

  zoom(space: Space): number {
    return Math.max(-6, Math.min(8, Math.round(Number(this.get(`zoom ${space.name}`))) || 0));
  }
}

export const isEnum = (stream: Stream): boolean => stream.presentation === presentations.enum;
export const isUsed = (control: number): boolean => !(control & (controls.unused | controls.background));

/** Gives how full each tile is drawn, from 0 to 1. */
export function shares(space: Space, stream: Stream): (tile: number) => number {
  const { presentation, values, min } = stream;
  const most = presentation === presentations.maxVar ? values.reduce((a, b) => Math.max(a, b), min) : stream.max;
  const limits = presentation === presentations.percentVar ? space.streams[stream.maxStream]?.values : undefined;
  return (tile) => {
    const full = limits?.[tile] ?? most;
    return full <= min || values[tile] === stream.zero ? 0 : Math.max(0, Math.min(1, (values[tile] - min) / (full - min)));
  };
}

export function bytes(count: number): string {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log2(Math.abs(count) || 1) / 10)));
  return `${format(",.4~r")(count / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export const amount = ({ unit, pre = "", post = "" }: Stream, value: number): string =>
  (unit === "bytes" ? bytes(value) : `${pre}${exact(value)}${post}`);

export function valueText(space: Space, stream: Stream, tile: number): string {
  const value = stream.values[tile];
  if (isEnum(stream)) return stream.names[value];
  if (stream.presentation === presentations.plus && value > stream.max) return `${amount(stream, stream.max)}+`;
  const isShare = stream.presentation === presentations.percent || stream.presentation === presentations.percentVar;
  return amount(stream, value) + (isShare ? ` (${format(".0%")(shares(space, stream)(tile))})` : "");
}

export const summaryOf = (space: Space, stream: Stream): number[] => stream.summary ?? stream.values.reduce((sums, value, tile) => {
  if (isUsed(space.control[tile])) sums[isEnum(stream) ? value : 0] += isEnum(stream) ? 1 : value;
  return sums;
}, (isEnum(stream) ? stream.names : [0]).map(() => 0));
