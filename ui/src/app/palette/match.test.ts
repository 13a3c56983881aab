import { expect, test } from "vitest";

import { matching } from "./match";

const items = ["Restart github", "Start github", "Start 笔记", "a.b (c)"].map((label) => ({ label }));
const labels = (typed: string) => matching(items, typed).map((item) => item.label);

test("words match in any order and case, and a word's start wins", () => {
  expect(labels("GIT  start")).toEqual(["Start github", "Restart github"]);
  expect(labels("")).toHaveLength(items.length);
});

test("what is typed is no pattern, in any script", () => {
  expect([labels("."), labels("("), labels("记")]).toEqual([["a.b (c)"], ["a.b (c)"], ["Start 笔记"]]);
});
