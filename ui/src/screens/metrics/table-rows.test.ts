import { expect, test } from "vitest";

import type { ToolMetrics } from "../../api/types";
import { matching, nextSort, Places, type Row, type Sort, sorted } from "./table-rows";

const BUSIEST: Sort = { by: "calls", isDescending: true };
const NOTHING = { tool_errors: 0, input_required: 0, disconnects: 0, output_bytes: 0, protocol_errors: {} };

function tool(name: string, calls: number, more: Partial<ToolMetrics> = {}): ToolMetrics {
  return {
    ...NOTHING,
    server: "s",
    tool: name,
    calls,
    p50_ms: 1,
    p95_ms: 1,
    p99_ms: 1,
    clients: {},
    ...more,
  };
}

const order = (rows: Row[]) => rows.map(({ metrics }) => metrics.tool).join();

test("rates sort by their share, and names by their numbers", () => {
  const tools = [tool("t10", 100, { tool_errors: 9 }), tool("t9", 2, { tool_errors: 1 })];
  const byErrors = nextSort(BUSIEST, "toolErrors");
  expect(order(sorted(tools, byErrors))).toBe("t9,t10");
  expect(order(sorted(tools, nextSort(byErrors, "toolErrors")))).toBe("t10,t9");
  expect(order(sorted(tools, nextSort(BUSIEST, "tool")))).toBe("t9,t10");
});

test("rows keep their places as figures change, and new ones go to the end", () => {
  const places = new Places();
  const shown = (...tools: ToolMetrics[]) => order(places.keep(sorted(tools, BUSIEST)));
  expect(shown(tool("a", 1), tool("b", 2), tool("c", 3))).toBe("c,b,a");
  expect(shown(tool("a", 9), tool("c", 3), tool("d", 10), tool("e", 20))).toBe("c,a,e,d");
});

test("a filter needs each of its words, in any name and case", () => {
  const tools = [tool("Search", 1, { clients: { cursor: 1 } }), tool("search", 1, { clients: { zed: 1 } })];
  expect(matching(tools, " SEARCH cur ")).toEqual([tools[0]]);
  expect(matching(tools, "s / search")).toEqual(tools);
});
