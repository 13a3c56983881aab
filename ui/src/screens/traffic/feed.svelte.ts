import { call } from "../../api/client";
import { toApiError } from "../../api/errors";
import type { ApiError, TrafficCall, TrafficFilter } from "../../api/types";

const PAGE = 200;
const MOST_CALLS = 10_000;

/** A run of the calls that match one filter, newest first and with no gap. It grows at both ends. */
export class Feed {
  calls = $state.raw<TrafficCall[]>([]);
  error = $state.raw<ApiError | null>(null);
  hasNewer = $state(false);

  readonly #filter: TrafficFilter;
  /** Where older calls go on. Null at the end, and undefined before the first page. */
  #next = $state<number | null>();
  #newest: number | null = null;
  /** No call up to this id is newer than the run. */
  #lookedUpTo = 0;
  #isReadingOlder = false;
  #isClosed = false;
  /** Each step builds on the run that the last one left. */
  #steps = Promise.resolve();

  constructor(filter: TrafficFilter) {
    this.#filter = filter;
  }

  get isAtEnd() {
    return this.#next === null;
  }

  get isFull() {
    return this.calls.length >= MOST_CALLS;
  }

  close() {
    this.#isClosed = true;
  }

  /** If more than a page has come since, the run starts afresh from the newest. */
  readNewer() {
    return this.#step(async () => {
      const { calls, next, newest } = await this.#page(null, this.#newest, PAGE);
      if (next !== null || this.#newest === null) [this.calls, this.#next] = [calls, next];
      else if (calls.length > 0) this.calls = [...calls, ...this.calls];
      if (this.calls.length > MOST_CALLS) {
        this.calls = this.calls.slice(0, MOST_CALLS);
        this.#next = this.calls.at(-1)?.id;
      }
      [this.#newest, this.hasNewer] = [newest, false];
      if (this.calls.length < PAGE) void this.readOlder();
    });
  }

  /** Only finds out whether there are newer calls. */
  lookForNewer() {
    if (this.#newest === null) return this.readNewer();
    return this.#step(async () => {
      if (this.hasNewer) return;
      const page = await this.#page(null, Math.max(this.#newest ?? 0, this.#lookedUpTo), 1);
      [this.hasNewer, this.#lookedUpTo] = [page.calls.length > 0 || page.next !== null, page.newest];
    });
  }

  /** Reads until it has a page more. A rare filter takes many requests, and new calls get in between them. */
  async readOlder() {
    if (this.#isReadingOlder) return;
    this.#isReadingOlder = true;
    const wanted = Math.min(this.calls.length + PAGE, MOST_CALLS);
    const lacksCalls = () => this.#next && this.calls.length < wanted;
    while (lacksCalls() && !this.#isClosed) {
      await this.#step(async () => {
        if (!this.#next) return;
        const { calls, next } = await this.#page(this.#next, null, PAGE);
        if (calls.length > 0) this.calls = [...this.calls, ...calls];
        this.#next = next;
      });
      if (this.error) break;
    }
    this.#isReadingOlder = false;
  }

  /** Lets go of a full run, and goes on where it ended. */
  async skipToOlder() {
    await this.#step(async () => {
      if (this.#next) [this.calls, this.#newest, this.hasNewer] = [[], this.#next - 1, true];
    });
    await this.readOlder();
  }

  #page(before: number | null, after: number | null, limit: number) {
    return call("traffic.list", { filter: this.#filter, before, after, limit });
  }

  #step(work: () => Promise<void>) {
    this.#steps = this.#steps.then(async () => {
      if (this.#isClosed) return;
      try {
        await work();
        this.error = null;
      } catch (thrown) {
        this.error = toApiError(thrown);
      }
    });
    return this.#steps;
  }
}
