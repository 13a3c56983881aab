import { expect, test } from "vitest";

import { literal, parseTree, spell, withMember } from "./json-tree";

const SPELLED = [
  "{",
  '  "z": 9007199254740993,',
  '  "1": [',
  '    "a\\": {,",',
  "    {}",
  "  ],",
  '  "": 1.0',
  "}",
];

test("numbers, the order of keys and strings that look like syntax stay as they are", () => {
  const root = parseTree('{"z":9007199254740993 ,"1":["a\\": {,",{ }],\r\n"":1.0}');
  expect(root && spell(root)).toBe(SPELLED.join("\n"));
  expect(root?.children[1]?.children.map(({ key, text }) => [key, text])).toEqual([
    [null, 'a": {,'],
    [null, "{}"],
  ]);
});

test.each(["", "{", '{"a":1,}', '"open'])("%j is no tree", (text) => {
  expect(parseTree(text)).toBeUndefined();
});

test("a member is changed where it stands", () => {
  const root = parseTree('{"b":1,"a":2}');
  expect(spell(withMember(root, "b", literal("3")))).toBe('{\n  "b": 3,\n  "a": 2\n}');
  expect(spell(withMember(withMember(root, "a", undefined), "b", undefined))).toBe("{}");
});
