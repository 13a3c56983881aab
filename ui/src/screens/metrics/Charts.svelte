<script lang="ts">
  import type { Series } from "../../api/types";
  import { navigate } from "../../app/router";
  import TimeChart from "../../components/TimeChart.svelte";
  import { count, latency } from "../../lib/format";
  import type { ToolId } from "./tool-metrics";

  let { series, step, of }: { series: Series; step: string; of: Partial<ToolId> } = $props();

  const times = $derived(series.calls.map((_, index) => series.start + (index + 0.5) * series.step_ms));

  function showCalls(index: number) {
    const since = series.start + index * series.step_ms;
    navigate({ screen: "traffic", ...of, time: `${since}-${since + series.step_ms}` });
  }
</script>

<div>
  <TimeChart
    title="Calls"
    note="per {step}"
    kind="bars"
    {times}
    format={count}
    onpick={showCalls}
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
    onpick={showCalls}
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
