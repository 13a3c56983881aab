import type { Sort } from "./table-rows";
import type { RangeId } from "./time-range";

/** One choice for the whole window, so that servers compare. */
export const view = $state<{ range: RangeId; isSplit: boolean; sort: Sort }>({
  range: "1h",
  isSplit: false,
  sort: { by: "calls", isDescending: true },
});
