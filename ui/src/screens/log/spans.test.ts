import { expect, test } from "vitest";

import { searchFor, shownText, toSpans } from "./spans";

test("basic, indexed and true colours become the theme's hues", () => {
  const colourOf = (code: string) => toSpans(`\x1b[${code}mx`, null)[0]?.colour;
  const codes = ["31", "92", "33", "34", "35", "36", "30", "38;5;21", "38;2;250;0;240", "39"];
  expect(codes.map(colourOf).join()).toBe("red,green,yellow,blue,magenta,cyan,grey,blue,magenta,");
});

test("nothing of a line is hidden, and its pieces are the text that a search reads", () => {
  for (const written of ["a\x1b[8mb\x1b[m\x1b[2Jc", "\x1b]8;;x\x07y\x1b[38;5m1;2m\x1b[", "\x1b[;;999m<b>&"]) {
    expect(
      toSpans(written, null)
        .map(({ text }) => text)
        .join(""),
    ).toBe(shownText(written));
  }
});

test("a match is marked across a change of colour", () => {
  const spans = toSpans("xa.\x1b[31mBa.b axb", searchFor("a.b"));
  expect(spans.map(({ text, isFound }) => (isFound ? `[${text}]` : text)).join("")).toBe("x[a.][B][a.b] axb");
});
