// Follows the server's state, and sends it commands in the order in which they were given.
import { useEffect, useRef, useState } from "preact/hooks";
import { ask, messageOf } from "../api";
import type { State } from "./state";

/** What a command will change. It may be applied to a state that has the change already. */
export type Effect = (state: State) => Partial<State>;

export interface Watch {
  /** The server's last state, with the effects of the commands that it does not cover yet. */
  state: State;
  /** Shows a failure above the page. A command with a `topic` is dropped if a later one has the same. */
  send(action: string, request?: object, effect?: Effect, topic?: string): void;
  /** Leaves a failure to the caller. */
  call<T>(action: string, request?: object): Promise<T>;
}

/** `version` is that of the first state with the effect in it, and Infinity until the server has said. */
interface Expectation { effect: Effect; version: number }

const leastPollMilliseconds = 30;
const retryMilliseconds = 1000;
const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function useWatch(complain: (message: string) => void): { watch?: Watch; busy: boolean; lost: string } {
  const [state, setState] = useState<State>();
  const [lost, setLost] = useState("");
  const [pending, setPending] = useState(0);
  const [awaited, setAwaited] = useState(0);
  const [expectations, setExpectations] = useState<Expectation[]>([]);
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const latest = useRef(new Map<string, object>());

  useEffect(() => {
    const controller = new AbortController();
    void (async () => {
      for (let last: State | undefined; !controller.signal.aborted; await sleep(leastPollMilliseconds)) {
        try {
          const known = last?.known ?? { version: 0, frame: 0, scripted: 0, lines: 0 };
          const next = await ask<State>("heap", { do: "state", ...known }, controller.signal);
          setLost("");
          if (next.known.version === known.version) continue;
          const lines = [...(last?.lines ?? []), ...next.lines].filter(({ number }) => number >= next.firstLine);
          setState((last = { frame: last?.frame, scripted: last?.scripted, commands: last?.commands, ...next, lines }));
        } catch (error) {
          setLost(messageOf(error));
          await sleep(retryMilliseconds);
        }
      }
    })();
    return () => controller.abort();
  }, []);

  function enqueue<T>(work: () => Promise<T>): Promise<T> {
    setPending((count) => count + 1);
    const done = queue.current.then(work).finally(() => setPending((count) => count - 1));
    queue.current = done.catch(() => undefined);
    return done;
  }
  async function post<T>(action: string, request: object): Promise<T & { version?: number }> {
    const answer = await ask<T & { version?: number }>("heap", { do: action, ...request });
    setAwaited((version) => answer.version ?? version);
    return answer;
  }
  const isUnmet = ({ version }: Expectation) => version > (state?.known.version ?? 0);
  const watch: Watch | undefined = state && {
    state: expectations.filter(isUnmet).reduce((sum, { effect }) => ({ ...sum, ...effect(sum) }), state),
    call: <T>(action: string, request = {}) => enqueue(() => post<T>(action, request)),
    send(action, request = {}, effect = () => ({}), topic) {
      const expectation = { effect, version: Infinity };
      const expectAt = (version = 0) => setExpectations((all) => all.map((each) => (each === expectation ? { effect, version } : each)));
      setExpectations((all) => [...all.filter(isUnmet), expectation]);
      if (topic) latest.current.set(topic, request);
      enqueue(async () => (topic && latest.current.get(topic) !== request ? undefined : post(action, request))).then(
        (answer) => (expectAt(answer?.version), complain("")),
        (error: unknown) => (expectAt(), complain(messageOf(error))));
    },
  };
  return { watch, lost, busy: !state || state.busy || pending > 0 || state.known.version < awaited };
}
