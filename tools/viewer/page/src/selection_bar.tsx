// Shows the selection, and refines or clears it.
import { Menu } from "./controls";
import { on, shortName, stretch } from "./format";
import type { Entities, Selection } from "./layout";
import { insideRun, refined, tidied, withoutClicked } from "./selection";
import type { Session } from "./session";

const kinds = ["Method", "Class", "Package", "Site", "Thread"];

/** Selects the phase of one number in each trace, wherever it lies there. */
function PhaseMenu({ session: { layout, description, update } }: { session: Session }) {
  const most = Math.max(0, ...Object.values(layout.phases ?? {}).map((lines) => lines.length));
  if (most === 0) return null;
  const select = (phase: number) => {
    const each = Object.fromEntries(description.sources.flatMap(({ end }, source) => {
      const lines = layout.phases?.[source];
      if (!end || !lines) return [];
      return [[source, { from: phase && on(lines[phase - 1] ?? end, "steps"), to: on(lines[phase] ?? end, "steps") }]];
    }));
    const first = Object.values(each).find(({ from, to }) => from < to);
    if (first) update({ selection: { ...layout.selection, time: { axis: "steps", ...first, each, phase } } });
  };
  return (
    <span class="chip">
      <Menu label="Phase" value={String(layout.selection?.time?.phase ?? "")} titles={{ "": "select…" }}
        choices={["", ...Array.from({ length: most + 1 }, (_, phase) => String(phase))]} change={(phase) => phase && select(Number(phase))} />
      <button aria-label="Clear the phases" onClick={() => update({ phases: undefined })}>×</button>
    </span>
  );
}

export function SelectionBar({ session }: { session: Session }) {
  const { layout: { selection = {} }, description: { sources }, update } = session;
  const { time, entities } = selection;
  const change = (next: Selection) => update({ selection: tidied(next) });
  const refine = (changes: Partial<Entities>) => change(refined(selection, changes));
  const zoom = (factor: number, shift: number) => {
    const { axis, from, to } = time!;
    const length = Math.max(1, Math.round((to - from) * factor));
    const start = Math.round((from + to - length) / 2 + shift * length);
    change({ ...selection, time: insideRun(sources, { axis, from: start, to: start + length }) });
  };
  const names = entities?.names ?? [];
  const expression = selection.search ?? entities;
  return (
    <fieldset class="selection controls" disabled={Boolean(session.fixedAnswers)}>
      {time ? (
        <span class="chip">
          {Object.keys(time.each ?? {}).length > 1 ? `phase ${time.phase} of each trace` : stretch(time.from, time.to, time.axis)}
          <button aria-label="Earlier" onClick={() => zoom(1, -0.5)}>←</button>
          <button aria-label="Later" onClick={() => zoom(1, 0.5)}>→</button>
          <button aria-label="Zoom in" onClick={() => zoom(0.25, 0)}>+</button>
          <button aria-label="Zoom out" onClick={() => zoom(4, 0)}>−</button>
          <button aria-label="Clear the time" onClick={() => change({ ...selection, time: undefined })}>×</button>
        </span>
      ) : <span>The whole run</span>}
      {names.length > 0 && (
        <span class="chip" title={names.slice(0, 30).join("\n")}>
          <span>{names.length === 1 ? shortName(names[0]) : `${names.length} of ${entities!.dimension ?? entities!.entity}`}</span>
          <button aria-label="Clear the entities" onClick={() => change(withoutClicked(selection))}>×</button>
        </span>
      )}
      <input type="search" aria-label="Regular expression" placeholder="Select by regular expression" key={expression?.pattern}
        defaultValue={expression?.pattern} onChange={(event) => refine({ pattern: event.currentTarget.value })} />
      {expression?.pattern && (
        <>
          {!expression.names?.length && (
            <Menu label="in" value={expression.entity} choices={[...new Set([...kinds, expression.entity])]}
              change={(entity) => refine({ entity, dimension: undefined })} />
          )}
          <Menu label="Matches" value={expression.exclude ? "remove" : "keep"} choices={["keep", "remove"]}
            change={(mode) => refine({ exclude: mode === "remove" })} />
        </>
      )}
      <PhaseMenu session={session} />
    </fieldset>
  );
}
