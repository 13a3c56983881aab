import { expect, test } from "vitest";

import { parseTree } from "./json-tree";

test("numbers, the order of keys and strings that look like syntax stay as they are", () => {
  const lines = ["{", '  "z": 9007199254740993,', '  "1": [', '    "a\\": {,",', "    {}", "  ]", "}"];
  const [big, list] = parseTree(lines.join("\n"))?.children ?? [];
  expect([big?.key, big?.text, list?.key]).toEqual(["z", "9007199254740993", "1"]);
  expect(list?.children.map(({ key, text }) => [key, text])).toEqual([
    [null, 'a": {,'],
    [null, "{}"],
  ]);
});
