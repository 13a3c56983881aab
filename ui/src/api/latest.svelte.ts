import { stream } from "./client";
import { daemon } from "./daemon.svelte";
import type { Query } from "./query.svelte";
import type { ApiError, Streams } from "./types";
import { isPageVisible } from "../lib/visibility";

/** A stream's newest item, for as long as the calling component lives. It rests while nobody can see the window. */
export function latest<S extends keyof Streams>(
  method: S,
  params: Streams[S]["params"],
): Query<Streams[S]["item"]> {
  let value = $state.raw<Streams[S]["item"]>();
  let error = $state.raw<ApiError | null>(null);

  $effect(() => {
    if (daemon.link !== "up" || !isPageVisible()) return;
    return stream(method, params, {
      onItem: (item) => ([value, error] = [item, null]),
      onEnd: (reason) => (error = reason),
    });
  });

  return {
    get value() {
      return value;
    },
    get error() {
      return error;
    },
  };
}
