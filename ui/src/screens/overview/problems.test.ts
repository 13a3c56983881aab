import { expect, test } from "vitest";

import { telling } from "./problems";

test.each([
  [
    [
      "throw err;",
      "^",
      "Error: Cannot find module 'x'",
      "    at load (node:internal:1:2)",
      "}",
      "Node.js v20.1.0",
    ],
    "Error: Cannot find module 'x'",
  ],
  [
    [
      "Traceback (most recent call last):",
      '  File "a.py", line 1',
      "ModuleNotFoundError: No module named 'x'",
    ],
    "ModuleNotFoundError: No module named 'x'",
  ],
  [["starting", "no such folder", ""], "no such folder"],
  [[], undefined],
])("the telling line of %j", (stderr, line) => {
  expect(telling(stderr)).toBe(line);
});
