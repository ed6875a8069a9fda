// The source and the bytecode of a method, with counts over the whole run.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Code } from "./answers";
import { Menu } from "./controls";
import { exact } from "./format";
import { sourceName, type Session } from "./session";
import { useAnswer } from "./use_answer";

interface Line {
  number: number;
  text: string;
  count?: number;
  current: boolean;
}

function sourceLines({ source, instructions, offset, counted }: Code): Line[] {
  const counts = new Map<number, number>();
  for (const { line, count } of instructions) counts.set(line, Math.max(counts.get(line) ?? 0, count));
  const current = (instructions.find((instruction) => instruction.offset === offset) ?? instructions[0]).line;
  return source!.replace(/^\ufeff/, "").split(/\r\n|\r|\n/)
    .map((text, index) => ({ number: index + 1, text, count: counted ? counts.get(index + 1) : undefined, current: index + 1 === current }));
}

const bytecodeLines = ({ instructions, offset: current, counted }: Code): Line[] =>
  instructions.map(({ offset, opcode, operands, count }) =>
    ({ number: offset, text: `${opcode} ${operands}`, count: counted ? count : undefined, current: offset === current }));

export function Listing({ code, showsSource }: { code?: Code; showsSource: boolean }) {
  const listing = useRef<HTMLDivElement>(null);
  const lines = !code ? [] : showsSource ? sourceLines(code) : bytecodeLines(code);
  const most = lines.reduce((greatest, line) => Math.max(greatest, line.count ?? 0), 1);
  useEffect(() => {
    const current = listing.current!.querySelector<HTMLElement>(".chosen");
    listing.current!.scrollTop = (current?.offsetTop ?? 0) - listing.current!.clientHeight / 3;
  }, [code, showsSource]);
  return (
    <div class="listing" ref={listing}>
      {lines.map(({ number, text, count, current }) => (
        <div class={current ? "chosen" : ""}>
          <span class="count" style={{ background: `rgb(232 119 46 / ${(0.45 * (count ?? 0)) / most})` }}>{count === undefined ? "" : exact(count)}</span>
          <span class="place">{number}</span>
          <code>{text}</code>
        </div>
      ))}
    </div>
  );
}

export function CodeDrawer({ session, source, name, close }: { session: Session; source: number; name: string; close(): void }) {
  const traces = session.description.sources.flatMap(({ kind }, number) => (kind === "trace" ? String(number) : []));
  const { answer: code, error, busy } = useAnswer<Code>("code", { source, name });
  const [wantsSource, setWantsSource] = useState(true);
  const showsSource = wantsSource && code?.source !== undefined;
  return (
    <aside aria-busy={busy}>
      <header>
        <h2>{code?.method ?? name}</h2>
        <div class="actions">
          <button aria-pressed={showsSource} disabled={code?.source === undefined} onClick={() => setWantsSource(true)}>Source</button>
          <button aria-pressed={!showsSource} onClick={() => setWantsSource(false)}>Bytecode</button>
          <button aria-label="Close the code" onClick={close}>×</button>
        </div>
      </header>
      {traces.length > 1 && (
        <div class="controls">
          <Menu label="Trace" value={String(source)} choices={traces} change={(other) => session.showCode(Number(other), name)}
            titles={Object.fromEntries(traces.map((trace) => [trace, sourceName(session, Number(trace))]))} />
        </div>
      )}
      <p class="legend">
        {error ?? (code && `${exact(code.entries)} calls in the whole run${traces.length > 1 ? ` of ${sourceName(session, source)}` : ""}. ${code.file}${code.source === undefined ? " is not in --source-path." : ""}`)}
      </p>
      <Listing code={code} showsSource={showsSource} />
    </aside>
  );
}
