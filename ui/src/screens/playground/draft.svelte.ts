import type { Run } from "./run.svelte";

/** What the user has written for one entry, and its last run. */
export class Draft {
  args = $state("{}");
  /** Of a request that belongs to no entry. */
  method = $state("");
  asTask = $state(false);
  wantsLogs = $state(false);
  run = $state.raw<Run>();

  constructor(start: { args?: string; method?: string } = {}) {
    Object.assign(this, start);
  }
}
