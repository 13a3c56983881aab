import { expect, test } from "vitest";

import type { Fields } from "../loose";
import { controlFor, flattened } from "./schema";
import { problemsOf } from "./validate";

const ROOT = {
  $defs: {
    "a/b": { type: "integer" },
    loop: { allOf: [{ $ref: "#/$defs/loop" }, { $ref: "#/$defs/loop" }] },
  },
};

test.each<[Fields, string]>([
  [{ type: ["string", "null"] }, "text"],
  [{ anyOf: [{ $ref: "#/$defs/a~1b" }, { type: "null" }] }, "number"],
  [{ type: "string", oneOf: [{ const: "a", title: "A" }] }, "choice"],
  [{ type: "array", items: { enum: ["a"] } }, "choices"],
  [{ type: "array", items: { type: "string" } }, "list"],
  [{ allOf: [{ properties: { a: {} } }] }, "object"],
  [{ anyOf: [{ type: "string" }, { type: "number" }] }, "json"],
  [{ $ref: "#/$defs/loop" }, "json"],
  [{ $ref: "https://example.com/schema" }, "json"],
])("%j is edited as %s", (schema, kind) => {
  expect(controlFor(flattened(schema, ROOT), ROOT).kind).toBe(kind);
});

test("each problem names the field that has it", () => {
  const properties = { "a b": { type: "array", items: { maximum: 3 } } };
  const problems = problemsOf(
    { "a b": [1, 4], c: 1 },
    { properties, required: ["d"], additionalProperties: false },
  );
  expect(problems.map(({ path }) => path).sort()).toEqual(["a b.1", "c", "d"]);
});

test("a broken schema finds nothing", () => {
  expect(problemsOf({}, { $ref: "#" })).toEqual([]);
  expect(problemsOf("a", { pattern: "(" })).toEqual([]);
});
