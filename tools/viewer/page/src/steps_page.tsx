// Steps through a trace in either direction, with the calls beside the source. The URL holds the place.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Code } from "./answers";
import { ask, messageOf } from "./api";
import { Page } from "./call_tree";
import { Listing } from "./code";
import { Menu } from "./controls";
import { sourceName, type Session } from "./session";
import { useAnswer } from "./use_answer";

interface Frame { name: string; code: string; line: string; place: string; own: boolean; values?: string }
interface Moment { place: string; thread: string; frames: Frame[]; hidesValues: boolean; thrown?: string; message?: string }

const moves = [
  { move: "back", title: "Back", key: "ArrowLeft", shown: "←" },
  { move: "into", title: "Into", key: "ArrowRight", shown: "→" },
  { move: "back over", title: "Back over", key: "ArrowUp", shown: "↑" },
  { move: "over", title: "Over", key: "ArrowDown", shown: "↓" },
  { move: "back out", title: "To the caller", key: "O", shown: "Shift+O" },
  { move: "out", title: "Out", key: "o", shown: "O" },
  { move: "back throw", title: "Previous exception", key: "E", shown: "Shift+E" },
  { move: "throw", title: "Next exception", key: "e", shown: "E" },
];

function Source({ source, frame }: { source: number; frame: Frame }) {
  const { answer: code, error, busy } = useAnswer<Code>("code", { source, name: frame.code });
  return (
    <section class="panel" data-view="source" aria-busy={busy}>
      <header><h2>{frame.name}</h2></header>
      <p class="legend">{error ?? (code && `${code.file}${code.source === undefined ? " is not in --source-path, so this is its bytecode." : ""}`)}</p>
      <Listing code={error ? undefined : code} showsSource={code?.source !== undefined} />
    </section>
  );
}

export function StepsPage({ session }: { session: Session }) {
  const state = session.layout.pages?.steps ?? {};
  const latest = useRef({ session, state });
  latest.current = { session, state };
  const set = (changes: Record<string, string>) => {
    const { session: now, state: before } = latest.current;
    latest.current.state = { ...before, ...changes };
    now.update({ pages: { ...now.layout.pages, steps: latest.current.state } });
  };
  const traces = session.description.sources.flatMap(({ kind }, number) => (kind === "trace" ? String(number) : []));
  const source = Number(traces.includes(state.source) ? state.source : traces[0]);
  const request = { source, withLibrary: state.library === "shown", withValues: state.values === "shown" };
  const { answer: moment, error, busy } = useAnswer<Moment>("moment", { ...request, place: String(state.place ?? "") });
  const [notice, setNotice] = useState("");
  const [pending, setPending] = useState(0);
  const [chosen, choose] = useState({ moment, frame: 0 });
  const go = (place: string) => {
    setNotice("");
    set({ place });
  };
  // Keys may come faster than answers, and each step starts where the last one ended.
  const queue = useRef(Promise.resolve());
  const step = (move: string) => {
    setPending((count) => count + 1);
    queue.current = queue.current
      .then(() => ask<{ place: string }>("step", { ...request, place: String(latest.current.state.place ?? ""), move }))
      .then(({ place }) => go(place), (why: unknown) => setNotice(messageOf(why)))
      .finally(() => setPending((count) => count - 1));
  };
  useEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const wanted = moves.find(({ key }) => key === event.key);
      if (!wanted || event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).matches("input, select")) return;
      event.preventDefault();
      step(wanted.move);
    };
    document.addEventListener("keydown", listen);
    return () => document.removeEventListener("keydown", listen);
  });

  const frames = error ? [] : moment?.frames ?? [];
  const shown = chosen.moment === moment ? chosen.frame : 0;
  // Folded, a library's frame is in the tree only where the application calls it.
  const path = frames.filter((frame, index) => frame.place && (request.withLibrary || frame.own || frames[index + 1]?.own)).map(({ place }) => place).reverse();
  const root = path[0] ?? frames[0]?.place;
  return (
    <>
      <div class="toolbar">
        <div class="controls">
          <input type="search" aria-label="Place" placeholder="a.B.parse#1000, throw:a.Fault, B.java:42#7" key={state.place} defaultValue={state.place ?? ""}
            onChange={(event) => { event.currentTarget.blur(); go(event.currentTarget.value.trim()); }} />
          {moves.map(({ move, title, shown: key }) => <button title={`Key: ${key}`} onClick={() => step(move)}>{title}</button>)}
          {traces.length > 1 && <button onClick={() => step("difference")}>First difference</button>}
          {traces.length > 1 && <Menu label="Trace" value={String(source)} choices={traces} change={(other) => set({ source: other })}
            titles={Object.fromEntries(traces.map((trace) => [trace, sourceName(session, Number(trace))]))} />}
          <Menu label="Library" value={request.withLibrary ? "shown" : "folded"} choices={["folded", "shown"]} change={(library) => set({ library })} />
          {(request.withValues || moment?.hidesValues) && <Menu label="Values" value={request.withValues ? "shown" : "hidden"} choices={["hidden", "shown"]} change={(values) => set({ values })} />}
        </div>
      </div>
      {(error ?? notice) && <p class="notice">{error ?? notice}</p>}
      <main class="steps" aria-busy={busy || pending > 0}>
        <section class="panel" data-view="tree">
          <header><h2>{moment ? `Calls on ${moment.thread}` : "Reading the trace"}</h2></header>
          <div class="tree">{root && <Page key={root} place={root} from="" context={{ request, path, go }} isRoot />}</div>
          <p class="legend">Each with its bytecodes, or else its calls. Keys: {moves.map(({ title, shown: key }) => `${key} ${title.toLowerCase()}`).join(", ")}.</p>
        </section>
        {frames[shown] && <Source source={source} frame={frames[shown]} />}
        <section class="panel" data-view="stack">
          <header><h2>{moment?.thrown ? `Throws ${moment.thrown}${moment.message ? `: ${moment.message}` : ""}` : "Stack"}</h2></header>
          <div class="tree">
            {frames.map((frame, index) => (
              <div class={index === shown ? "call chosen" : "call"}>
                <button class="link" title={frame.place} onClick={() => choose({ moment, frame: index })}>{frame.name}</button>
                <span class="values">{frame.values !== undefined && `(${frame.values})`}</span>
                <span class="cost">{frame.line}</span>
              </div>
            ))}
          </div>
        </section>
      </main>
    </>
  );
}
