type Column = (number | null)[];

/** Each column on top of those before it. */
export function stacked(columns: Column[]): Column[] {
  let below: Column = [];
  return columns.map((column) => (below = column.map((value, step) => (value ?? 0) + (below[step] ?? 0))));
}

/** The step with the highest value; of equals, the latest. */
export function peakOf(columns: Column[]): number {
  const heights = (columns[0] ?? []).map((_, step) =>
    Math.max(...columns.map((column) => column[step] ?? 0)),
  );
  return Math.max(0, heights.lastIndexOf(Math.max(...heights)));
}
