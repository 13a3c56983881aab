import { Draft } from "./draft.svelte";

const MOST_KEPT = 50;

/** Least recently shown first. They last as long as the window. */
const drafts = new Map<string, Draft>();

export function draftOf(place: (string | null)[], start?: ConstructorParameters<typeof Draft>[0]): Draft {
  const id = JSON.stringify(place);
  const draft = drafts.get(id) ?? new Draft(start);
  drafts.delete(id);
  for (const [old, { run }] of drafts) {
    if (drafts.size < MOST_KEPT) break;
    if (!run || run.outcome) drafts.delete(old);
  }
  drafts.set(id, draft);
  return draft;
}
