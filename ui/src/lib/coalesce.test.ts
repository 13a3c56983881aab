import { afterEach, expect, test, vi } from "vitest";

import { coalesce } from "./coalesce";

afterEach(() => vi.useRealTimers());

test("a burst of requests runs the work at once, and once more after the pause", async () => {
  vi.useFakeTimers();
  const work = vi.fn(async () => {});
  const request = coalesce(100, work);

  for (let i = 0; i < 50; i++) request();
  await vi.advanceTimersByTimeAsync(99);
  expect(work).toHaveBeenCalledTimes(1);

  await vi.runAllTimersAsync();
  expect(work).toHaveBeenCalledTimes(2);

  request();
  expect(work).toHaveBeenCalledTimes(3);
});
