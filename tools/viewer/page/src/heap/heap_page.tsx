// The heap as tiles, from a trace or a live JVM, and its dumps. The server keeps the position, so all tabs agree.
import { exact } from "../format";
import type { Session } from "../session";
import { DumpPanels } from "./dump_panels";
import { HistoryPanel } from "./history_panel";
import { Inspector } from "./inspector";
import { Look } from "./look";
import { ScriptPanels } from "./script_panels";
import { SpacePanel } from "./space_panel";
import { isStill, spacesOf, type State } from "./state";
import { ConnectForm, Transport } from "./transport";
import { useWatch } from "./use_watch";

function noticesOf({ notices = [], frame, link }: State): string[] {
  return [
    ...notices,
    frame?.fallback ? `The tiles show only the totals of memory pools: ${frame.fallback}` : "",
    link.ended && `The connection has ended, and its history stays: ${link.ended}`,
    link.dropped > 0 ? `The JVM left out ${exact(link.dropped)} snapshots, because the viewer did not keep up.` : "",
  ];
}

export function HeapPage({ session }: { session: Session }) {
  const { watch, busy, lost } = useWatch(session.complain);
  if (!watch) return lost ? <p class="notice" role="alert">{lost}</p> : null;
  const { state } = watch;
  const { frame, source } = state;
  const look = new Look(session);
  const still = isStill(state);
  return (
    <>
      <Transport watch={watch} />
      {[lost, ...noticesOf(state)].map((notice) => notice && <p class="notice" role="status">{notice}</p>)}
      <main class="heap" aria-busy={busy}>
        {state.whyNoLayout && <section class="panel" data-view="no layout">This trace has no heap layout: {state.whyNoLayout}.</section>}
        {!still && (
          <div class="stage">
            <div class="column">
              {source === undefined && <section class="panel"><ConnectForm watch={watch} /></section>}
              {source !== undefined && !frame && <section class="panel"><p class="empty">Waiting for the first event</p></section>}
              {spacesOf(state).map((space) => <SpacePanel key={space.id} watch={watch} look={look} space={space} />)}
              {frame && frame.spaces.length > 0 && frame.spaces.every(({ streams }) => streams.length > 0) && <HistoryPanel key={source} watch={watch} look={look} frame={frame} />}
            </div>
            <Inspector watch={watch} look={look} />
          </div>
        )}
        {state.hasDumps && <DumpPanels key={source} source={source!} />}
        {!still && <ScriptPanels watch={watch} offer={session.description.heap!} />}
      </main>
    </>
  );
}
