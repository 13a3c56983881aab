// Which rows the table has, and in what order.

import type { ToolMetrics } from "../../api/types";
import { protocolErrors } from "./tool-metrics";

const SORT_VALUES = {
  tool: (row) => `${row.server} ${row.tool}`,
  host: (row) => row.host ?? "",
  calls: (row) => row.calls,
  p50: (row) => row.p50_ms,
  p95: (row) => row.p95_ms,
  p99: (row) => row.p99_ms,
  toolErrors: (row) => row.tool_errors / row.calls,
  protocolErrors,
  inputRequired: (row) => row.input_required / row.calls,
  disconnects: (row) => row.disconnects,
  output: (row) => row.output_bytes,
} satisfies Record<string, (row: ToolMetrics) => number | string>;

const names = new Intl.Collator("en", { numeric: true });

export interface Sort {
  by: keyof typeof SORT_VALUES;
  isDescending: boolean;
}

export interface Row {
  key: string;
  metrics: ToolMetrics;
}

/** After a press on a column's title. Figures begin with the largest, names with A. */
export function nextSort(sort: Sort, by: Sort["by"]): Sort {
  return { by, isDescending: by === sort.by ? !sort.isDescending : by !== "tool" && by !== "host" };
}

/** Each word must be part of the name of the server, the tool or a host. */
export function matching(tools: ToolMetrics[], filter: string): ToolMetrics[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return tools;
  return tools.filter(({ server, tool, clients }) => {
    const text = [server, "/", tool, ...Object.keys(clients)].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function sorted(tools: ToolMetrics[], { by, isDescending }: Sort): Row[] {
  const rows = tools.map((metrics) => ({
    key: JSON.stringify([metrics.server, metrics.tool, metrics.host]),
    metrics,
    value: SORT_VALUES[by](metrics),
  }));
  const sign = isDescending ? -1 : 1;
  return rows.sort(({ value: a }, { value: b }) =>
    typeof a === "number" && typeof b === "number" ? sign * (a - b) : sign * names.compare(`${a}`, `${b}`),
  );
}

/** Keeps each row where it was when it was first seen, so that none moves under the pointer. */
export class Places {
  #places = new Map<string, number>();

  keep(rows: Row[]): Row[] {
    const place = ({ key }: Row) => this.#places.get(key) ?? this.#places.size;
    const kept = rows.map((row) => ({ row, place: place(row) })).sort((a, b) => a.place - b.place);
    this.#places = new Map(kept.map(({ row }, index) => [row.key, index]));
    return kept.map(({ row }) => row);
  }
}
