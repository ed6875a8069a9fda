// A view is one file in views/ whose default export is defineView({...}). It declares the properties
// that its dimensions need; the server fills them from the trace's schema and runs its query.
import type { ComponentChildren } from "preact";
import type { Data, Mark } from "./answers";
import type { Selection, Settings } from "./layout";

/** A dimension, filled by a field with that property, or an option. */
export interface Slot {
  key: string;
  property: "reference" | "amount" | "time" | "choice" | "number";
  /** Without one, it has no control. */
  label?: string;
  prefer?: string[];
  only?: string[];
  value?: number;
  min?: number;
  max?: number;
}

export interface Layer<D> {
  name: string;
  colour: string;
  data: D;
  /** Where this trace's phases start. */
  phases: Mark[];
}

export interface ViewProps<D> {
  data: D;
  /** Several when traces are overlaid; `data` is that of the first. */
  layers: Layer<D>[];
  settings: Settings;
  /** Changes settings of this panel. */
  set(settings: Settings): void;
  /** Selects a time, entities of the dimension that a slot holds (by default `by`), or both. */
  select(time: Selection["time"], names?: string[], slot?: string): void;
  /** A click on an entity: selects it and shows its code. Shift adds it to the selection. */
  pick(name: string, event: MouseEvent, slot?: string): void;
}

export interface View<D extends Data = Data> {
  id: string;
  title: string;
  about: string;
  /** One of those in queries/query.cc. */
  query: string;
  /** The record types that it can show; by default all that can fill its slots. */
  subjects?: string[];
  prefer?: string[];
  settings: Slot[];
  overlays?: boolean;
  /** It shows the whole run, whatever is selected. */
  whole?: boolean;
  wide?: boolean;
  draw(props: ViewProps<D>): ComponentChildren;
}

export const defineView = <D extends Data>(view: View<D>): View<D> => view;

export const reference = (key: string, label: string, ...prefer: string[]): Slot => ({ key, label, prefer, property: "reference" });
export const amount = (...prefer: string[]): Slot => ({ key: "measure", label: "Amount", prefer, property: "amount" });
export const time = (...prefer: string[]): Slot => ({ key: "axis", label: "Time", prefer, property: "time" });
export const choice = (key: string, label: string, ...only: string[]): Slot => ({ key, label, only, property: "choice" });
export const fixed = (key: string, value: string): Slot => ({ key, only: [value], property: "choice" });
export const number = (key: string, label: string, value: number, min: number, max: number): Slot =>
  ({ key, label, value, min, max, property: "number" });
