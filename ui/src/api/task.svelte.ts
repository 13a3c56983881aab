import { toApiError } from "./errors";
import type { ApiError } from "./types";

/** The progress of something that the user asked for. A second request during the first is dropped. */
export class Task {
  busy = $state(false);
  error = $state.raw<ApiError | null>(null);

  async run(work: () => Promise<unknown>) {
    if (this.busy) return;
    this.busy = true;
    this.error = null;
    try {
      await work();
    } catch (thrown) {
      this.error = toApiError(thrown);
    } finally {
      this.busy = false;
    }
  }
}
