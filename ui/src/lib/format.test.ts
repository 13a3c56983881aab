import { expect, test } from "vitest";

import { bytes, elapsed, latency, rate, sentence } from "./format";

test("a latency changes unit before it would round up to 1,000", () => {
  expect([0.123, 12.34, 999.4, 999.6, 61_000].map(latency)).toEqual([
    "0.12 ms",
    "12.3 ms",
    "999 ms",
    "1 s",
    "61 s",
  ]);
});

test("so does a size", () => {
  expect([0, 999, 1000, 999_999, 64e6].map(bytes)).toEqual(["0 B", "999 B", "1 kB", "1 MB", "64 MB"]);
});

test("a rare error is not shown as none", () => {
  expect([rate(0, 0), rate(0, 9), rate(1, 1e6), rate(1, 3)]).toEqual(["0%", "0%", "<0.1%", "33.3%"]);
});

test("a deadline that has passed is not negative", () => {
  expect([-500, 59_999, 60_000, 7_200_000].map(elapsed)).toEqual(["0 s", "59 s", "1 min", "2 h"]);
});

test("a sentence gets a capital, but a name keeps its spelling", () => {
  expect(sentence("cannot start it")).toBe("Cannot start it");
  for (const text of ["servers.toml is broken", "mcpdeck waits", "`npx` is missing"])
    expect(sentence(text)).toBe(text);
});
