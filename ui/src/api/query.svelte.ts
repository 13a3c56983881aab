import { coalesce } from "../lib/coalesce";
import { call, type Method, type Params, type Result } from "./client";
import { daemon } from "./daemon.svelte";
import { toApiError } from "./errors";
import type { ApiError, Change } from "./types";

export interface Query<T> {
  /** Undefined until the first answer. */
  readonly value: T | undefined;
  readonly error: ApiError | null;
}

export interface Requery<T> extends Query<T> {
  /** Whether the value still answers earlier parameters. */
  readonly isStale: boolean;
}

export interface Refresh {
  on?: Change | Change[];
  /** For answers that change as time passes. */
  everyMs?: number;
  /** The least time between two requests. */
  pauseMs?: number;
}

/** The answer to a request, kept current for as long as the calling component lives. */
export function query<M extends Method>(
  method: M,
  params: () => Params<M>,
  { on = [], everyMs, pauseMs = 50 }: Refresh = {},
): Requery<Result<M>> {
  let value = $state.raw<Result<M>>();
  let error = $state.raw<ApiError | null>(null);
  let answered = $state<string>();
  // As text, so that equal parameters do not count as a change.
  const request = $derived(JSON.stringify(params()));

  $effect(() => {
    const asked = request;
    const current = JSON.parse(asked) as Params<M>;
    const lifetime = new AbortController();
    const { signal } = lifetime;
    const refresh = coalesce(pauseMs, async () => {
      if (signal.aborted) return;
      try {
        const answer = await call(method, current);
        if (!signal.aborted) [value, error, answered] = [answer, null, asked];
      } catch (thrown) {
        if (!signal.aborted) error = toApiError(thrown);
      }
    });
    refresh();
    for (const change of [on].flat()) daemon.onChange(change, refresh, signal);
    const timer = everyMs ? setInterval(refresh, everyMs) : undefined;
    return () => {
      lifetime.abort();
      clearInterval(timer);
    };
  });

  return {
    get value() {
      return value;
    },
    get error() {
      return error;
    },
    get isStale() {
      return answered !== request;
    },
  };
}
