import { useEffect, useRef, useState } from "preact/hooks";

export const causeOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export interface Loaded<Value> {
  /** While a load is under way, this is the previous one's. */
  value?: Value;
  error?: string;
  loading: boolean;
  retry: () => void;
}

/** Loads again whenever `key` changes as JSON, and drops answers that come too late. */
export function useLoad<Value>(
  load: (signal: AbortSignal) => Promise<Value>,
  key: unknown,
  delay = 0,
): Loaded<Value> {
  const [attempt, setAttempt] = useState(0);
  const wanted = JSON.stringify([key, attempt]);
  const [last, setLast] = useState<{ key?: string; value?: Value; error?: string }>({});
  const latest = useRef(load);
  latest.current = load;
  useEffect(() => {
    const controller = new AbortController();
    const settle = (result: { value?: Value; error?: string }): void => {
      if (!controller.signal.aborted) setLast({ key: wanted, ...result });
    };
    const timer = setTimeout(() => {
      latest.current(controller.signal).then(
        (value) => settle({ value }),
        (error: unknown) => settle({ error: causeOf(error) }),
      );
    }, delay);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [wanted, delay]);
  const loading = last.key !== wanted;
  const retry = (): void => setAttempt(attempt + 1);
  return { value: last.value, error: loading ? undefined : last.error, loading, retry };
}

export interface Action {
  run: (work: () => Promise<unknown>) => void;
  busy: boolean;
  error?: string;
}

/** For what a button starts. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const run: Action["run"] = (work) => {
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, error: causeOf(error) }),
    );
  };
  return { ...state, run };
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · kincc`;
  }, [title]);
}
