import { expect, test } from "vitest";

import { revealed } from "./terminal-text";

test("evidence spells out what would be invisible, and keeps its lines", () => {
  expect(revealed("a\u200bb\u202e\u{e0041}\x1b[0m\n\t笔记")).toBe(
    "a\\u{200b}b\\u{202e}\\u{e0041}\\u{1b}[0m\n\t笔记",
  );
});
