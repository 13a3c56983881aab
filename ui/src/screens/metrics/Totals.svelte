<script lang="ts">
  import type { ToolMetrics } from "../../api/types";
  import { bytes, count, rate } from "../../lib/format";
  import { totals } from "./tool-metrics";

  let { tools }: { tools: ToolMetrics[] } = $props();

  const { calls, toolErrors, protocolErrors, outputBytes } = $derived(totals(tools));
</script>

<dl class="card">
  <div>
    <dt>Calls</dt>
    <dd>{count(calls)}</dd>
  </div>
  <div>
    <dt>isError rate</dt>
    <dd>{rate(toolErrors, calls)}</dd>
  </div>
  <div>
    <dt>Protocol errors</dt>
    <dd>{count(protocolErrors)}</dd>
  </div>
  <div>
    <dt>Output</dt>
    <dd>{bytes(outputBytes)}</dd>
  </div>
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: repeat(4, 1fr);
  }
  div {
    padding: 10px var(--space-3);
  }
  div + div {
    border-left: var(--line);
  }
  dt {
    color: var(--text-muted);
    font-size: var(--text-small);
  }
  dd {
    font-size: var(--text-display);
    font-weight: 600;
    font-variant-numeric: tabular-nums;
    letter-spacing: -0.02em;
    line-height: 1.3;
  }
</style>
