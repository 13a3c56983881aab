import { expect, test } from "vitest";

import { isVisibleTo, requestFor, schemaOf, toEntry } from "./entries";

test("a template's variables become fields, and their values are escaped in the URI", () => {
  const entry = toEntry("template", '{"uriTemplate":"files://{+path}/{name}{?from,tags*}"}');
  const { properties, required } = schemaOf(entry);
  expect([Object.keys(properties ?? {}), required]).toEqual([
    ["path", "name", "from", "tags"],
    ["path", "name"],
  ]);
  const { params } = requestFor(entry, '{"path":"a/b","name":"c/ d","from":"1&2"}');
  expect(JSON.parse(params)).toEqual({ uri: "files://a/b/c%2F%20d?from=1%262" });
});

test("a tool gets its arguments as they are spelled", () => {
  expect(requestFor(toEntry("tool", '{"name":"a\\"b"}'), '{"n":9007199254740993}').params).toBe(
    '{"name":"a\\"b","arguments":{"n":9007199254740993}}',
  );
});

test.each(["null", "[]", '{"name":7,"arguments":[null],"inputSchema":"x"}'])(
  "the entry %s can be shown",
  (json) => {
    for (const kind of ["tool", "resource", "template", "prompt", "skill"] as const) {
      expect(toEntry(kind, json).name).toBe("");
      expect(schemaOf(toEntry(kind, json))).toBeTypeOf("object");
    }
  },
);

test.each([
  [undefined, true],
  [["app"], true],
  [["model"], false],
  [[], false],
  ["app", false],
])("with the visibility %j, an App may call it: %s", (visibility, isVisible) => {
  expect(isVisibleTo(toEntry("tool", JSON.stringify({ _meta: { ui: { visibility } } })), "app")).toBe(
    isVisible,
  );
});
