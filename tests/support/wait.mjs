import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { inspect } from "node:util";

const RECHECK_MS = 25;

/** Waits for a state that no event announces, and gives the first truthy value of `look`. */
export async function eventually(what, look, deadlineMs = 30_000) {
  const deadline = performance.now() + deadlineMs;
  for (;;) {
    const value = await look();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${what}: got ${inspect(value)}`);
    await pause(RECHECK_MS);
  }
}

/** Things that arrive one by one, and a way to wait for the first that fits. */
export class Inbox {
  all = [];
  #taken = new Set();
  #waiters = new Set();

  add(item) {
    this.all.push(item);
    for (const wake of this.#waiters) wake();
  }

  /** Each item is given out once. */
  take(fits = () => true, deadlineMs = 30_000) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#waiters.delete(look);
        reject(
          new Error(
            `gave up waiting for ${fits}; got ${inspect(this.all, { depth: 4, maxStringLength: 200 })}`,
          ),
        );
      }, deadlineMs);
      const look = () => {
        const index = this.all.findIndex((item, index) => !this.#taken.has(index) && fits(item));
        if (index < 0) return;
        this.#taken.add(index);
        this.#waiters.delete(look);
        clearTimeout(timer);
        resolve(this.all[index]);
      };
      this.#waiters.add(look);
      look();
    });
  }
}

export function linesOf(stream) {
  const lines = new Inbox();
  createInterface(stream).on("line", (line) => lines.add(line));
  return lines;
}
