// Follows the server's state, and sends it commands in the order in which they were given.
import { useEffect, useRef, useState } from "preact/hooks";
import { ask, messageOf } from "../api";
import type { State } from "./state";

export interface Watch {
  state: State;
  /** Shows a failure above the page. A command with a `topic` is dropped if a later one has the same. */
  send(action: string, request?: object, topic?: string): void;
  /** Leaves a failure to the caller. */
  call<T>(action: string, request?: object): Promise<T>;
}

const leastPollMilliseconds = 30;
const retryMilliseconds = 1000;
const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function useWatch(complain: (message: string) => void): { watch?: Watch; busy: boolean; lost: string } {
  const [state, setState] = useState<State>();
  const [lost, setLost] = useState("");
  const [pending, setPending] = useState(0);
  const [awaited, setAwaited] = useState(0);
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
  async function post<T>(action: string, request: object): Promise<T> {
    const answer = await ask<T & { version?: number }>("heap", { do: action, ...request });
    setAwaited((version) => answer.version ?? version);
    return answer;
  }
  const watch: Watch | undefined = state && {
    state,
    call: (action, request = {}) => enqueue(() => post(action, request)),
    send(action, request = {}, topic) {
      if (topic) latest.current.set(topic, request);
      enqueue(async () => (topic && latest.current.get(topic) !== request) || post(action, request))
        .then(() => complain(""), (error: unknown) => complain(messageOf(error)));
    },
  };
  return { watch, lost, busy: !state || state.busy || pending > 0 || state.known.version < awaited };
}
