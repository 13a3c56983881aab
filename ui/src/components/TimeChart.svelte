<!-- @component Values over equal steps of time. The pointer or the keys choose a step; the keys begin at the highest. -->
<script lang="ts" module>
  export interface Trace {
    label: string;
    /** A colour token, such as `--chart-1`. */
    color: string;
    values: (number | null)[];
  }
</script>

<script lang="ts">
  import "uplot/dist/uPlot.min.css";

  import { untrack } from "svelte";
  import { MediaQuery } from "svelte/reactivity";
  import uPlot from "uplot";

  import { dateAndTime } from "../lib/format";
  import { type ChartKind, chartOptions } from "./chart-options";
  import { peakOf, stacked } from "./chart-values";
  import ChartKeys from "./ChartKeys.svelte";

  interface Props {
    title: string;
    /** Stands beside the title. */
    note?: string;
    kind: ChartKind;
    /** In milliseconds since the epoch. */
    start: number;
    stepMs: number;
    traces: Trace[];
    showsKeys: boolean;
    format: (value: number) => string;
    onpick: (index: number) => void;
  }

  let { title, note, kind, start, stepMs, traces, showsKeys, format, onpick }: Props = $props();

  const HEIGHT = 132;
  const isDark = new MediaQuery("(prefers-color-scheme: dark)");

  let width = $state(0);
  let plot = $state.raw<uPlot>();
  /** The start of the chosen step. Unlike an index, it stays with its values as time moves on. */
  let chosen = $state<number | null>(null);

  const columns = $derived(traces.map((trace) => trace.values));
  const drawn = $derived(kind === "bars" ? stacked(columns) : columns);
  const times = $derived((drawn[0] ?? []).map((_, step) => start + (step + 0.5) * stepMs));
  // The first trace is drawn last, so that it lies in front. As text, equal colours do not count as a change.
  const colors = $derived(traces.map((trace) => trace.color).join());
  const data: uPlot.AlignedData = $derived([times, ...drawn.toReversed()]);
  const index = $derived(chosen === null ? peakOf(drawn) : within(Math.floor((chosen - start) / stepMs)));
  const from = $derived(dateAndTime(start + index * stepMs));
  const readings = $derived(
    traces.map(({ values: { [index]: value }, ...key }) => ({
      ...key,
      value: typeof value === "number" ? format(value) : "none",
    })),
  );

  function within(step: number) {
    return Math.max(0, Math.min(step, times.length - 1));
  }

  function choose(step: number) {
    chosen = start + within(step) * stepMs;
  }

  function draw(element: HTMLElement) {
    // A canvas does not follow CSS, so a new theme needs a new chart.
    void isDark.current;
    const options = chartOptions({ kind, colors: colors.split(",").toReversed(), format });
    const chart = untrack(() => new uPlot({ ...options, width, height: HEIGHT }, data, element));
    chart.over.addEventListener("pointermove", ({ offsetX }) => choose(chart.posToIdx(offsetX)));
    chart.over.addEventListener("pointerleave", () => element.matches(":focus-visible") || (chosen = null));
    chart.over.addEventListener("click", ({ offsetX }) => onpick(chart.posToIdx(offsetX)));
    plot = chart;
    return () => chart.destroy();
  }

  function onkeydown(event: KeyboardEvent) {
    const moves: Partial<Record<string, number>> = {
      ArrowLeft: index - 1,
      ArrowDown: index - 1,
      ArrowRight: index + 1,
      ArrowUp: index + 1,
      Home: 0,
      End: times.length,
    };
    const target = moves[event.key];
    if (target !== undefined) choose(target);
    else if (event.key === "Enter" || event.key === " ") onpick(index);
    else return;
    event.preventDefault();
  }

  $effect(() => plot?.setSize({ width, height: HEIGHT }));
  $effect(() => plot?.setData(data));
</script>

<figure class="card">
  <figcaption class="row">
    <span class="title">{title}</span>
    <span class="note muted small truncate">{note}</span>
    {#if showsKeys}<ChartKeys keys={traces} />{/if}
  </figcaption>
  <div class="area">
    <div
      class="plot"
      style:height="{HEIGHT}px"
      role="slider"
      tabindex="0"
      aria-label="{title} over time; Enter shows the calls"
      aria-valuemin={0}
      aria-valuemax={times.length - 1}
      aria-valuenow={index}
      aria-valuetext="{from}: {readings.map(({ label, value }) => `${label} ${value}`).join(', ')}"
      bind:clientWidth={width}
      onfocus={() => choose(index)}
      onblur={() => (chosen = null)}
      {onkeydown}
      {@attach draw}
    ></div>
    {#if chosen !== null && plot}
      {const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = $derived(plot.over)}
      {const left = $derived(offsetLeft + (index * offsetWidth) / times.length)}
      <div
        class="step"
        style:left="{left}px"
        style:top="{offsetTop}px"
        style:width="{offsetWidth / times.length}px"
        style:height="{offsetHeight}px"
      ></div>
      <div class={["readings small", { early: left < width / 2 }]} aria-hidden="true">
        <p>{from}</p>
        <ChartKeys keys={readings} />
      </div>
    {/if}
  </div>
</figure>

<style>
  figure {
    padding: 10px var(--space-3) var(--space-1);
    overflow: visible;
  }
  figcaption {
    margin-bottom: var(--space-1);
    white-space: nowrap;
  }
  .title {
    font-weight: 500;
  }
  .note {
    flex: 1;
  }
  .area {
    position: relative;
  }
  .plot {
    overflow: hidden;
    border-radius: 2px;
  }
  .plot :global(.u-over) {
    cursor: pointer;
  }
  .step,
  .readings {
    position: absolute;
    pointer-events: none;
  }
  .step {
    background: var(--selected);
    box-shadow: 0 0 0 0.5px var(--border-strong);
  }
  /* Below the plot, so that it hides no step. */
  .readings {
    top: calc(100% - 22px);
    right: 0;
    z-index: 3;
    display: grid;
    gap: 2px;
    max-width: 100%;
    padding: 6px var(--space-2);
    border: var(--line);
    border-radius: var(--radius);
    background: var(--surface-raised);
    box-shadow: var(--shadow-floating);
    font-variant-numeric: tabular-nums;
  }
  .readings.early {
    right: auto;
    left: 0;
  }
</style>
