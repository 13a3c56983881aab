<script lang="ts">
  import type { Series } from "../../api/types";
  import TimeChart from "../../components/TimeChart.svelte";
  import { count, latency } from "../../lib/format";

  let { series, step }: { series: Series; step: string } = $props();

  const times = $derived(series.calls.map((_, index) => series.start + (index + 0.5) * series.step_ms));
</script>

<div>
  <TimeChart
    title="Calls"
    note="per {step}"
    kind="bars"
    {times}
    format={count}
    traces={[
      { label: "all", color: "--chart-1", values: series.calls },
      { label: "errors", color: "--chart-error", values: series.errors },
    ]}
  />
  <TimeChart
    title="Latency"
    kind="lines"
    {times}
    format={latency}
    traces={[
      { label: "p50", color: "--chart-1", values: series.p50_ms },
      { label: "p95", color: "--chart-2", values: series.p95_ms },
    ]}
  />
</div>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: var(--space-4);
  }
</style>
