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

  import { type ChartKind, chartOptions } from "./chart-options";

  interface Props {
    title: string;
    /** Stands beside the title. */
    note?: string;
    kind: ChartKind;
    /** Milliseconds since the epoch, one for each value of a trace. */
    times: number[];
    traces: Trace[];
    format: (value: number) => string;
    /** A click on the values at this index. */
    onpick: (index: number) => void;
  }

  let { title, note, kind, times, traces, format, onpick }: Props = $props();

  const HEIGHT = 150;
  const isDark = new MediaQuery("(prefers-color-scheme: dark)");
  const data: uPlot.AlignedData = $derived([times, ...traces.map((trace) => trace.values)]);

  let width = $state(0);
  let plot = $state.raw<uPlot>();
  let hovered = $state<number | null>(null);

  function draw(element: HTMLElement) {
    // A canvas does not follow CSS, so a new theme needs a new chart.
    void isDark.current;
    const chart = untrack(() => {
      const colors = traces.map((trace) => trace.color);
      const options = chartOptions({ kind, colors, format, onHover: (index) => (hovered = index) });
      return new uPlot({ ...options, width, height: HEIGHT }, data, element);
    });
    chart.over.addEventListener("click", ({ offsetX }) => onpick(chart.posToIdx(offsetX)));
    plot = chart;
    return () => chart.destroy();
  }

  $effect(() => plot?.setSize({ width, height: HEIGHT }));
  $effect(() => plot?.setData(data));
</script>

<figure class="card">
  <figcaption class="row">
    <span class="title">{title}</span>
    <span class="note muted small truncate">{note}</span>
    {#each traces as { label, color, values } (label)}
      {const value = $derived(hovered === null ? undefined : values[hovered])}
      <span class="row key muted small">
        <span class="swatch" style:background="var({color})"></span>
        {label}
        {#if typeof value === "number"}<span class="value">{format(value)}</span>{/if}
      </span>
    {/each}
  </figcaption>
  <div role="img" aria-label="{title} over time" bind:clientWidth={width} {@attach draw}></div>
</figure>

<style>
  figure {
    padding: 10px var(--space-3) var(--space-1);
    overflow: hidden;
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
  .key {
    gap: 5px;
    margin-left: var(--space-1);
  }
  .swatch {
    width: 8px;
    height: 8px;
    border-radius: 2px;
  }
  .value {
    color: var(--text);
    font-variant-numeric: tabular-nums;
  }
  figure :global(.u-over) {
    cursor: pointer;
  }
  figure :global(.u-hz .u-cursor-x) {
    border-right: 1px solid var(--border-strong);
  }
</style>
