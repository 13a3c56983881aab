// How every chart looks, in uPlot's terms.

import uPlot from "uplot";

/** Bars are for counts, and stack; lines for measurements. */
export type ChartKind = "bars" | "lines";

interface Look {
  kind: ChartKind;
  colors: string[];
  format: (value: number) => string;
}

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const WHOLE_STEPS = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7].flatMap((power) => [power, 2 * power, 5 * power]);

export function chartOptions({ kind, colors, format }: Look): Omit<uPlot.Options, "width" | "height"> {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(name);
  const axis = { stroke: token("--text-muted"), font: `11px ${token("--font")}`, ticks: { show: false } };
  return {
    ms: 1,
    padding: [8, 20, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { range: timeRange }, y: { range: (_plot, _min, max) => [0, (max || 1) * 1.1] } },
    axes: [
      { ...axis, size: 26, space: 64, grid: { show: false }, values: timeLabels },
      {
        ...axis,
        size: 50,
        space: 28,
        grid: { stroke: token("--border"), width: 1 },
        values: (_plot, ticks) => ticks.map(format),
        ...(kind === "bars" && { incrs: WHOLE_STEPS }),
      },
    ],
    series: [{}, ...colors.map(token).map(kind === "bars" ? bars : line)],
  };
}

/** Half a step more at each end, so that the outer bars show whole. */
function timeRange(plot: uPlot, first: number, last: number): uPlot.Range.MinMax {
  const halfStep = (last - first) / Math.max(1, plot.data[0].length - 1) / 2;
  return [first - halfStep, last + halfStep];
}

function bars(fill: string): uPlot.Series {
  return { fill, width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.7, 16] }) };
}

/** Dots keep a measurement visible that has no neighbour to draw a line to. */
function line(stroke: string): uPlot.Series {
  return { stroke, width: 1.5, points: { show: true, size: 3, width: 0, fill: stroke } };
}

function timeLabels(_plot: uPlot, ticks: number[], _axis: number, _space: number, stepMs: number): string[] {
  const pattern = stepMs >= DAY_MS ? "{MMM} {D}" : stepMs >= MINUTE_MS ? "{HH}:{mm}" : "{HH}:{mm}:{ss}";
  const label = uPlot.fmtDate(pattern);
  return ticks.map((tick) => label(new Date(tick)));
}
