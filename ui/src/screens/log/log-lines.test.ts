import { expect, test } from "vitest";

import { append, MOST_LINES } from "./log-lines";

const STAMP = "2026-01-02T03:04:05.678Z";
const read = (line: string) => append([], [line])[0];

test("a line is a time and a text", () => {
  expect(read(`${STAMP}   indented`)).toMatchObject({
    time: Date.parse(STAMP),
    text: "  indented",
    isRemark: false,
  });
  expect(read(`${STAMP} [mcpdeck] started`)).toMatchObject({ isRemark: true });
  expect(read("12 has no time")).toMatchObject({ time: null, text: "12 has no time" });
});

test("colour codes go, other codes and control characters show, and markup stays", () => {
  const output = "\x1b[31mred\x1b[0m \x1b]8;;http://x\x07link\x1b]8;;\x07\x1b[2J <b>\b\t\r";
  expect(read(`${STAMP} ${output}`)?.text).toBe("red ␛]8;;http://x␇link␛]8;;␇␛[2J <b>␈\t");
});

test("a flood keeps the newest lines, each with an id of its own", () => {
  const flood = Array.from({ length: MOST_LINES * 2 }, (_, index) => `line ${index}`);
  const lines = append(append([], flood), ["last"]);
  expect(new Set(lines.map(({ id }) => id)).size).toBe(MOST_LINES);
  expect([lines[0]?.text, lines.at(-1)?.text]).toEqual([`line ${MOST_LINES + 1}`, "last"]);
});

test("a huge line is cut", () => {
  expect(read("x".repeat(1e6))?.text).toMatch(/^x{4000} …$/);
});
