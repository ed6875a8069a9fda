// Numbers and names as people read them.
import { format } from "d3-format";
import { axes, type Axis, type Mark } from "./answers";

const prefixed = format(".3~s");
const [fourDigits, twoDecimals] = [format(",.4~r"), format(",.2~f")];
const fraction = (value: number): string => (Math.abs(value) < 100 ? fourDigits(value) : twoDecimals(value));

export const exact = (value: number): string => (Number.isInteger(value) ? value.toLocaleString("en-US") : fraction(value));
export const brief = (value: number): string => (Math.abs(value) < 1000 ? exact(value) : prefixed(value));
export const percent = (part: number, whole: number): string => (whole ? format(".1%")(part / whole) : "–");
export const signed = (value: number): string => (value > 0 ? "+" : "") + exact(value);
export const on = (mark: Mark, axis: Axis): number => mark[axes.indexOf(axis)];

/** A large change is a factor, so that only what is gone reads as −100%. */
export function relativeChange(from: number, to: number): string {
  if (from > 0 && to > 11 * from) return `×${exact(Math.round(to / from))}`;
  if (to > 0 && from > 100 * to) return `÷${exact(Math.round(from / to))}`;
  return `${to > from ? "+" : ""}${percent(to - from, Math.abs(from))}`;
}

export function duration(nanos: number, digits = 4): string {
  const [scale, unit] = nanos >= 1e9 ? [1e9, "s"] : nanos >= 1e6 ? [1e6, "ms"] : nanos >= 1e3 ? [1e3, "µs"] : [1, "ns"];
  return `${format(`.${digits}~r`)(nanos / scale)} ${unit}`;
}

/** With enough digits to tell it from a value `step` away. */
export function tick(value: number, step: number, axis: Axis): string {
  const digits = Math.min(15, Math.max(1, Math.floor(Math.log10(value || 1)) - Math.floor(Math.log10(step || 1)) + 1));
  if (value === 0) return "0";
  if (axis === "clock") return duration(value, digits);
  return digits > 5 ? exact(value) : format(`.${digits}~s`)(value);
}

export function stretch(from: number, to: number, axis: Axis): string {
  if (axis !== "clock") return `${axis} ${exact(from)} to ${exact(to)}`;
  return `${tick(from, (to - from) / 100, axis)} to ${tick(to, (to - from) / 100, axis)}`;
}

/** a.b.C.run(I)V@3 is C.run@3, and a.b.C is C. Other names stay as they are. */
export function shortName(name: string): string {
  const method = /^(?:[^(]*\.)?([^.(]+\.[^.(]+)\(.*?(@\d+)?$/.exec(name);
  if (method) return method[1] + (method[2] ?? "");
  return /^(?:[a-z_][a-z0-9_]*\.)+([A-Z].*)$/.exec(name)?.[1] ?? name;
}

export function packageOf(className: string): string {
  const dot = className.split(".0x")[0].lastIndexOf(".");
  return dot < 0 ? "(no package)" : className.slice(0, dot);
}

/** What a subject's measure counts. */
export function unitOf(subject: unknown, measure: unknown = "count"): string {
  const counted: Record<string, string> = {
    InstructionStart: "bytecodes", MethodEntry: "calls", VirtualCall: "calls", ObjectAlloc: "objects",
  };
  if (measure === "count") return Object.hasOwn(counted, String(subject)) ? counted[String(subject)] : "events";
  return measure === "size" && subject === "ObjectAlloc" ? "bytes" : String(measure);
}
