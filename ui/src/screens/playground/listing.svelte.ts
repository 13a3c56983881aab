import { stream } from "../../api/client";
import { daemon } from "../../api/daemon.svelte";
import type { Query } from "../../api/query.svelte";
import type { ApiError, EntryKind } from "../../api/types";
import { type Entry, toEntry } from "./entries";

/** One of a server's lists, kept current for as long as the calling component lives. */
export function listing(name: string, wanted: () => EntryKind | undefined): Query<Entry[]> {
  const kind = $derived(wanted());
  let last = $state.raw<{ kind: EntryKind; entries?: Entry[]; error: ApiError | null }>();
  const current = $derived(last?.kind === kind ? last : undefined);

  $effect(() => {
    const listed = kind;
    if (!listed || daemon.link !== "up") return;
    return stream(
      "playground.list",
      { name, kind: listed },
      {
        onItem: ({ entries, error }) => {
          last = { kind: listed, entries: entries.map((json) => toEntry(listed, json)), error };
        },
        onEnd: (error) => {
          if (error) last = { kind: listed, entries: current?.entries, error };
        },
      },
    );
  });

  return {
    get value() {
      return current?.entries;
    },
    get error() {
      return current?.error ?? null;
    },
  };
}

export function listOnce(name: string, kind: EntryKind): Promise<Entry[]> {
  return new Promise((resolve) => {
    const cancel = stream(
      "playground.list",
      { name, kind },
      {
        onItem: ({ entries }) => {
          cancel();
          resolve(entries.map((json) => toEntry(kind, json)));
        },
        onEnd: () => resolve([]),
      },
    );
  });
}
