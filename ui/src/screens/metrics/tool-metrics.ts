import type { ToolMetrics } from "../../api/types";

export type ToolId = Pick<ToolMetrics, "server" | "tool">;

export function toolKey({ server, tool }: ToolId): string {
  return JSON.stringify([server, tool]);
}

export function totals(tools: ToolMetrics[]) {
  const total = (measure: (tool: ToolMetrics) => number) => sum(tools.map(measure));
  return {
    calls: total((tool) => tool.calls),
    toolErrors: total((tool) => tool.tool_errors),
    protocolErrors: total((tool) => sum(Object.values(tool.protocol_errors))),
    outputBytes: total((tool) => tool.output_bytes),
  };
}

export function largestFirst(counts: Record<string, number>): [string, number][] {
  return Object.entries(counts).sort(([, a], [, b]) => b - a);
}

function sum(values: number[]): number {
  return values.reduce((a, b) => a + b, 0);
}
