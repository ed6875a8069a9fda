import { useEffect, useState } from "preact/hooks";
import { ask, messageOf } from "./api";

/** Asks again whenever the request changes, and keeps the last answer until the next has come. */
export function useAnswer<T>(question: string, request: object | undefined): { answer?: T; error?: string; busy: boolean } {
  const key = JSON.stringify(request);
  const [state, setState] = useState<{ key?: string; answer?: T; error?: string }>({});
  useEffect(() => {
    if (!request) return;
    const controller = new AbortController();
    ask<T>(question, request, controller.signal).then(
      (answer) => controller.signal.aborted || setState({ key, answer }),
      (error: unknown) => controller.signal.aborted || setState({ key, error: messageOf(error) }),
    );
    return () => controller.abort();
  }, [key]);
  return { answer: state.answer, error: state.error, busy: state.key !== key };
}
