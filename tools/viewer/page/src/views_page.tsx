// The page of panels, with its library of views and its layouts.
import { useState } from "preact/hooks";
import { messageOf } from "./api";
import { stretch } from "./format";
import { parseLayout } from "./layout";
import { PanelView } from "./panel";
import { saveFile } from "./save";
import { SelectionBar } from "./selection_bar";
import { overviewOf, sourceName, type Session } from "./session";

function Library({ session, close }: { session: Session; close(): void }) {
  const { views, description: { missing }, layout } = session;
  const add = (view: string) => {
    session.update({ panels: [{ view }, ...layout.panels] });
    close();
    scrollTo(0, 0);
  };
  return (
    <div class="library" role="menu">
      {views.map(({ id, title, about }) => (
        <button role="menuitem" disabled={id in missing} onClick={() => add(id)}><b>{title}</b>{missing[id] ?? about}</button>
      ))}
    </div>
  );
}

function LayoutActions({ session }: { session: Session }) {
  const [adding, setAdding] = useState(false);
  const cleared = { selection: undefined, space: undefined, phases: undefined };
  const load = async (input: HTMLInputElement) => {
    try {
      session.update({ ...cleared, ...parseLayout(await input.files![0].text()) });
    } catch (error) {
      session.complain(`That is not a layout: ${messageOf(error)}`);
    }
    input.value = "";
  };
  // Phases are places in one trace, and a layout is for any.
  const save = () => saveFile("layout.json", new Blob([JSON.stringify({ ...session.layout, phases: undefined }, null, 2) + "\n"]));
  return (
    <div class="actions">
      <button class="primary" aria-expanded={adding} onClick={() => setAdding(!adding)}>Add a view</button>
      <button onClick={() => session.update({ ...cleared, ...overviewOf(session.description) })}>Overview</button>
      <button onClick={save}>Save layout</button>
      <label class="button">Load layout<input type="file" accept=".json" onChange={(event) => void load(event.currentTarget)} /></label>
      {adding && <Library session={session} close={() => setAdding(false)} />}
    </div>
  );
}

function SpaceSwitch({ session: { description, layout, update } }: { session: Session }) {
  if (!description.sources.some(({ application }) => application)) return null;
  return (
    <label class="switch" title="Leaves out the JDK's own code, and with it the JVM's start-up">
      <input type="checkbox" checked={layout.space === "app"} onChange={(event) => update({ space: event.currentTarget.checked ? "app" : undefined })} />
      Application only
    </label>
  );
}

export function ViewsPage({ session }: { session: Session }) {
  const { unreachedTime: unreached } = session;
  const seen = new Map<string, number>();
  const keyOf = (view: string) => `${view} ${seen.set(view, (seen.get(view) ?? 0) + 1).get(view)}`;
  return (
    <>
      <div class="toolbar">
        <SpaceSwitch session={session} />
        <SelectionBar session={session} />
        {!session.fixedAnswers && <LayoutActions session={session} />}
      </div>
      {session.description.sources.map(({ notices }, source) => notices?.map((notice) => (
        <p class="notice" role="status"><b>{sourceName(session, source)}</b> {notice}</p>
      )))}
      {unreached && (
        <p class="notice" role="status">
          The layout selects {stretch(unreached.from, unreached.to, unreached.axis)}, which is past the end of the run. The whole run is shown.
        </p>
      )}
      <main>
        {session.layout.panels.map((panel, index) => <PanelView key={keyOf(panel.view)} session={session} panel={panel} index={index} />)}
      </main>
    </>
  );
}
