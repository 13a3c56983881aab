<script lang="ts">
  import ChartColumn from "@lucide/svelte/icons/chart-column";
  import X from "@lucide/svelte/icons/x";

  import { query } from "../../api/query.svelte";
  import Button from "../../components/Button.svelte";
  import EmptyState from "../../components/EmptyState.svelte";
  import Loaded from "../../components/Loaded.svelte";
  import Segmented from "../../components/Segmented.svelte";
  import Charts from "./Charts.svelte";
  import { RANGE_LABELS, RANGES, timeRange } from "./time-range.svelte";
  import { type ToolId, toolKey } from "./tool-metrics";
  import ToolTable from "./ToolTable.svelte";
  import Totals from "./Totals.svelte";

  /** With null, the tools of all servers. */
  let { server }: { server: string | null } = $props();

  const REFRESH = { on: "metrics", pauseMs: 500, everyMs: 5000 } as const;

  let selected = $state.raw<ToolId | null>(null);
  const { window_ms, points, step } = $derived(RANGES[timeRange.id]);
  const metrics = query("metrics.tools", () => ({ server, window_ms }), REFRESH);
  const series = query(
    "metrics.series",
    () => ({ server, tool: null, ...selected, window_ms, points }),
    REFRESH,
  );
</script>

<div class="row toolbar">
  <h2 class="truncate">{selected?.tool ?? "All tools"}</h2>
  {#if selected}<Button
      variant="ghost"
      icon={X}
      label="Show all tools"
      onclick={() => (selected = null)}
    />{/if}
  <div class="range"><Segmented label="Time range" options={RANGE_LABELS} bind:value={timeRange.id} /></div>
</div>
<Loaded query={metrics}>
  {#snippet children({ tools })}
    {#if tools.length === 0}
      <EmptyState
        icon={ChartColumn}
        title="No calls in the last {RANGE_LABELS[timeRange.id].replace(/^1 /, '')}"
        text="Tool calls appear here as hosts make them."
      />
    {:else}
      <div class="stack">
        <Totals tools={tools.filter((tool) => !selected || toolKey(tool) === toolKey(selected))} />
        <Loaded query={series}>
          {#snippet children(series)}<Charts
              {series}
              {step}
              of={selected ?? (server === null ? {} : { server })}
            />{/snippet}
        </Loaded>
        <ToolTable {tools} showsServer={server === null} bind:selected />
      </div>
    {/if}
  {/snippet}
</Loaded>

<style>
  .toolbar {
    margin-bottom: calc(var(--space-3) - var(--space-5));
    margin-top: calc(var(--space-4) - var(--space-5));
  }
  .range {
    margin-left: auto;
  }
</style>
