// A view of one source, or of several overlaid, with notes on what the selection did to it.
import { useErrorBoundary } from "preact/hooks";
import type { Data } from "./answers";
import { messageOf, type Answer } from "./api";
import { nth } from "./colours";
import { on, stretch } from "./format";
import type { Panel, Settings } from "./layout";
import { Legend } from "./plot";
import { insideRun, tidied, withClicked } from "./selection";
import { sourceName, type Session } from "./session";
import type { View, ViewProps } from "./view";

const entitiesOfMethods: Record<string, string> = { method: "Method", class: "Class", package: "Package" };
const entitiesWithCode = ["Method", "Site", "Class"];

/** The server's settings hold what it filled in; the panel's hold those that only the page uses. */
export const settingsOf = (panel: Panel, answer?: Answer): Settings => ({ ...panel.settings, ...answer?.settings });

const isEmpty = (data: Data): boolean => data.rows.length === 0 && !("total" in data && data.total);

/** Each trace fills the settings as it can, and bytecodes must not be laid over calls. */
function whyNotOverlaid(answers: Answer[]): string | undefined {
  for (const key of ["subject", "by", "measure", "axis"]) {
    const values = new Set(answers.flatMap(({ settings }) => (settings?.[key] === undefined ? [] : String(settings[key]))));
    if (values.size > 1) return `These traces would show ${[...values].join(" and ")}, which cannot be overlaid. Choose what they all have.`;
  }
  return undefined;
}

function filterNotes({ layout: { selection, space }, description }: Session, panel: Panel, { source, data }: Answer): string[] {
  const { kind, end } = description.sources[source];
  const time = panel.follow === "ignore" || panel.follow === "colour" ? undefined : selection?.time;
  if (kind === "profile") return (selection && panel.follow !== "ignore") || space === "app" ? ["Not filtered: these are a profiler's results"] : [];
  return [
    data!.unmatched,
    time && end && (time.each?.[source] ?? time).from >= on(end, time.axis) && "This trace ends before the selected time",
    data!.unfiltered && `Not filtered: these events have no ${selection?.entities?.entity}`,
    data!.byMethod && !data!.unmatched && (panel.view === "flame"
      ? "Filtered to the selected sites' methods and what is called there; a callee has all its calls from that method"
      : "Filtered to the methods that hold the selected sites"),
    space === "app" && !data!.applicationOnly && "This trace has no application code, so all of it is shown",
  ].filter((note): note is string => Boolean(note));
}

interface Props {
  session: Session;
  view: View;
  panel: Panel;
  answers: Answer[];
  set(settings: Settings): void;
}

export function Drawing({ session, view, panel, answers, set }: Props) {
  const [failure] = useErrorBoundary();
  const [first] = answers;
  const error = answers.find((answer) => answer.error)?.error ?? whyNotOverlaid(answers) ?? (failure && `This view failed: ${messageOf(failure)}`);
  if (error) return <p class="empty">{error}</p>;
  const layers = answers.map(({ source, data }) => ({
    name: sourceName(session, source), colour: nth(answers.length > 1 ? source : 0), data: data!, phases: session.layout.phases?.[source] ?? [],
  }));
  const wholeNotes = session.layout.space === "app" ? ["These are of the whole program, with the library"] : [];
  const notes = view.whole ? wholeNotes : answers.flatMap((answer, layer) =>
    filterNotes(session, panel, answer).map((note) => (answers.length > 1 ? `${layers[layer].name}: ${note}` : note)));
  if (!view.whole && layers.every(({ data }) => isEmpty(data))) {
    const where = first.data!.applicationOnly ? ", within the application's own code" : "";
    return <>{[`There is no such event in what is selected${where}.`, ...notes].map((note) => <p class="empty">{note}</p>)}</>;
  }
  const settings = settingsOf(panel, first);
  const dimensionOf = (slot: string) => String(settings[slot] ?? (slot === "by" ? "method" : slot));
  const entityOf = (slot: string) => first.entities?.[dimensionOf(slot)] ?? entitiesOfMethods[dimensionOf(slot)];
  const selection = session.layout.selection ?? {};
  const select: ViewProps<Data>["select"] = (time, names, slot = "by") => {
    if (session.fixedAnswers) return;
    const next = names?.length ? withClicked(selection, { entity: entityOf(slot), dimension: dimensionOf(slot), names }) : selection;
    // The view in which entities are picked goes on showing the others.
    const stays = (other: Panel): Panel =>
      (other === panel && !time && names && (panel.follow ?? "filter") === "filter" ? { ...panel, follow: "mark" } : other);
    session.update({
      selection: tidied(time ? { ...next, time: insideRun(session.description.sources, time) } : next),
      panels: session.layout.panels.map(stays),
    });
  };
  const pick: ViewProps<Data>["pick"] = (name, event, slot = "by") => {
    const before = event.shiftKey && selection.entities?.entity === entityOf(slot) ? (selection.entities.names ?? []) : [];
    select(undefined, [...new Set([...before, name])], slot);
    const owner = answers.find(({ data, entities }) => entities && data!.rows.includes(name)) ?? first;
    if (!session.fixedAnswers && owner.entities && entitiesWithCode.includes(entityOf(slot))) session.showCode(owner.source, name);
  };
  const Draw = view.draw;
  const { widened, coarse, range } = (layers.find(({ data }) => data.widened) ?? layers[0]).data;
  const axis = selection.time?.axis ?? "steps";
  return (
    <>
      {layers.length > 1 && <Legend items={layers.map(({ colour, name }) => [colour, name])} />}
      <Draw data={layers[0].data} layers={layers} settings={settings} set={set} select={select} pick={pick} />
      {selection.time && (widened || (coarse && "edges" in layers[0].data && view.query !== "methods")) && (
        <p class="legend">
          {widened ? `Widened to ${stretch(on(range[0], axis), on(range[1], axis), axis)}.` : "The columns are those of the index."}
          {coarse && !session.fixedAnswers && (
            <button class="link" onClick={() => select({ ...selection.time!, detail: true })}>Read this time again in detail</button>
          )}
        </p>
      )}
      {notes.map((note) => <Legend note={note} />)}
    </>
  );
}
