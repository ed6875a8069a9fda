// The calls of one thread in order. A level is asked for only when it is opened, a page at a time.
import { useEffect, useRef, useState } from "preact/hooks";
import { exact } from "./format";
import { useAnswer } from "./use_answer";

interface Call {
  place: string;
  name: string;
  bytecodes: number;
  calls: number;
  ending: string;
  values?: string;
  result?: string;
}
type Callees = Call & { callees: Call[]; more: string };

export interface TreeContext {
  request: { source: number; withLibrary: boolean; withValues: boolean };
  /** The places of the calls that are under way, from the outermost. */
  path: string[];
  go(place: string): void;
}

function Row({ call, open, toggle, context }: { call: Call; open: boolean; toggle(): void; context: TreeContext }) {
  const row = useRef<HTMLDivElement>(null);
  const current = context.path[context.path.length - 1] === call.place;
  useEffect(() => {
    if (current) row.current!.scrollIntoView({ block: "nearest" });
  }, [current]);
  return (
    <div class={current ? "call chosen" : "call"} ref={row}>
      <button class="twist" aria-label={`Calls of ${call.place}`} aria-expanded={open} disabled={call.calls < 2} onClick={toggle}>{open ? "▾" : "▸"}</button>
      <button class="link" title={call.place} onClick={() => context.go(call.place)}>{call.name.split(".").slice(-2).join(".")}</button>
      <span class="values">{call.values !== undefined && `(${call.values})`}{call.result !== undefined && ` = ${call.result}`} {call.ending}</span>
      <span class="cost">{exact(call.bytecodes || call.calls)}</span>
    </div>
  );
}

function Branch({ call, context }: { call: Call; context: TreeContext }) {
  const [chosen, setChosen] = useState<boolean>();
  const leadsOn = context.path.slice(0, -1).includes(call.place);
  const open = call.calls > 1 && (leadsOn || (chosen ?? false));
  return (
    <li>
      <Row call={call} open={open} toggle={() => setChosen(!open)} context={context} />
      {open && <Page place={call.place} from="" context={context} />}
    </li>
  );
}

/** `isRoot` shows the call itself too. */
export function Page({ place, from, context, isRoot }: { place: string; from: string; context: TreeContext; isRoot?: boolean }) {
  const { answer, error, busy } = useAnswer<Callees>("callees", { ...context.request, place, from });
  const [goesOn, setGoesOn] = useState(false);
  // The call that is under way may lie far beyond this page.
  const later = context.path.slice(context.path.indexOf(place) + 1);
  const hidden = context.path.includes(place) && answer && !answer.callees.some((call) => later.includes(call.place)) ? later[0] : undefined;
  return (
    <ul aria-busy={busy}>
      {error && <li class="notice">{error}</li>}
      {answer && isRoot && <li><Row call={answer} open toggle={() => undefined} context={context} /></li>}
      {answer?.callees.map((call) => <Branch key={call.place} call={call} context={context} />)}
      {answer?.more && !goesOn && <li><button class="link" onClick={() => setGoesOn(true)}>More calls</button></li>}
      {answer?.more && goesOn && <li class="page"><Page place={place} from={answer.more} context={context} /></li>}
      {answer?.more && !goesOn && hidden && hidden !== from && <li class="page"><Page key={hidden} place={place} from={hidden} context={context} /></li>}
    </ul>
  );
}
