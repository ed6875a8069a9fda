// Shows the selection, and refines or clears it.
import type { Axis } from "./answers";
import { Menu } from "./controls";
import { on, shortName, stretch } from "./format";
import type { Entities, Selection } from "./layout";
import type { Session } from "./session";

const kinds = ["Method", "Class", "Package", "Site", "Thread"];

export function SelectionBar({ session }: { session: Session }) {
  const { layout, description, update } = session;
  const { time, entities } = layout.selection ?? {};
  const change = (changes: Selection) => {
    const selection = { time, entities, ...changes };
    update({ selection: selection.time || selection.entities ? selection : undefined });
  };
  const refine = (changes: Partial<Entities>) => {
    const refined = { entity: "Method", ...entities, ...changes };
    change({ entities: refined.names?.length || refined.pattern ? refined : undefined });
  };
  const zoom = (factor: number, shift: number) => {
    const { axis, from, to } = time!;
    const length = Math.max(1, Math.round((to - from) * factor));
    const start = Math.max(0, Math.round((from + to - length) / 2 + shift * length));
    change({ time: { axis, from: start, to: start + length } });
  };
  const [source, lines] = Object.entries(layout.phases ?? {}).find(([, marks]) => marks.length) ?? [];
  const selectPhase = (phase: number) => {
    const axis: Axis = "steps";
    const end = lines![phase] ?? description.sources[Number(source)]?.end ?? lines![phase - 1];
    change({ time: { axis, from: phase ? on(lines![phase - 1], axis) : 0, to: on(end, axis) } });
  };
  const names = entities?.names ?? [];
  return (
    <fieldset class="selection controls" disabled={Boolean(session.fixedAnswers)}>
      {time ? (
        <span class="chip">
          {stretch(time.from, time.to, time.axis)}
          <button aria-label="Earlier" onClick={() => zoom(1, -0.5)}>←</button>
          <button aria-label="Later" onClick={() => zoom(1, 0.5)}>→</button>
          <button aria-label="Zoom in" onClick={() => zoom(0.25, 0)}>+</button>
          <button aria-label="Zoom out" onClick={() => zoom(4, 0)}>−</button>
          <button aria-label="Clear the time" onClick={() => change({ time: undefined })}>×</button>
        </span>
      ) : <span>The whole run</span>}
      {names.length > 0 && (
        <span class="chip" title={names.slice(0, 30).join("\n")}>
          <span>{names.length === 1 ? shortName(names[0]) : `${names.length} of ${entities!.dimension ?? entities!.entity}`}</span>
          <button aria-label="Clear the entities" onClick={() => refine({ names: undefined })}>×</button>
        </span>
      )}
      <input type="search" aria-label="Regular expression" placeholder="Select by regular expression" key={entities?.pattern}
        defaultValue={entities?.pattern} onChange={(event) => refine({ pattern: event.currentTarget.value })} />
      {entities?.pattern && (
        <>
          {names.length === 0 && (
            <Menu label="in" value={entities.entity} choices={[...new Set([...kinds, entities.entity])]}
              change={(entity) => refine({ entity, dimension: undefined })} />
          )}
          <Menu label="Matches" value={entities.exclude ? "remove" : "keep"} choices={["keep", "remove"]}
            change={(mode) => refine({ exclude: mode === "remove" })} />
        </>
      )}
      {lines && (
        <span class="chip">
          <Menu label="Phase" value="" choices={["", ...[0, ...lines].map((_, phase) => String(phase))]} titles={{ "": "select…" }}
            change={(phase) => phase && selectPhase(Number(phase))} />
          <button aria-label="Clear the phases" onClick={() => update({ phases: undefined })}>×</button>
        </span>
      )}
    </fieldset>
  );
}
