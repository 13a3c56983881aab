<script lang="ts">
  import type { ToolMetrics } from "../../api/types";
  import { href } from "../../app/routes";
  import { bytes, count, latency, rate } from "../../lib/format";
  import { timeRange } from "./time-range.svelte";
  import { largestFirst, type ToolId, toolKey } from "./tool-metrics";

  interface Props {
    tools: ToolMetrics[];
    showsServer: boolean;
    /** The tool that the charts show. */
    selected: ToolId | null;
  }

  let { tools, showsServer, selected = $bindable() }: Props = $props();

  const COLUMNS = [
    ["Calls", "Tool calls in the time range"],
    ["p50", "Median latency"],
    ["p95", "95th percentile of latency"],
    ["p99", "99th percentile of latency"],
    ["isError", "Share of results with isError"],
    ["Protocol errors", "JSON-RPC errors by code"],
    ["Input required", "Share of calls in which the server asked the host for input"],
    ["Disconnects", "Calls that the host cancelled or left before their answer"],
    ["Output", "Size of all answers together"],
  ];

  const busiestFirst = $derived(tools.toSorted((a, b) => b.calls - a.calls || a.tool.localeCompare(b.tool)));
</script>

<div class="card">
  <table aria-label="Tools">
    <thead>
      <tr>
        <th>Tool and clients</th>
        {#each COLUMNS as [label, title] (label)}<th class="numeric" {title}>{label}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each busiestFirst as row (toolKey(row))}
        {const { server, tool, calls } = $derived(row)}
        {const isSelected = $derived(selected !== null && toolKey(selected) === toolKey(row))}
        {const clients = $derived(
          largestFirst(row.clients)
            .map(([client, calls]) => `${client} ${count(calls)}`)
            .join(" · "),
        )}
        <tr class={{ selected: isSelected }}>
          <th scope="row">
            <button
              title="Chart {tool}"
              aria-pressed={isSelected}
              onclick={() => (selected = isSelected ? null : { server, tool })}
            >
              {#if showsServer}<span class="muted">{server} /</span>{/if}
              {tool}
            </button>
            <p class="muted small">{clients}</p>
          </th>
          <td class="numeric">
            <a
              class="text-link"
              title="Show the calls of {tool}"
              href={href({ screen: "traffic", server, tool, time: timeRange.id })}
            >
              {count(calls)}
            </a>
          </td>
          <td class="numeric">{latency(row.p50_ms)}</td>
          <td class="numeric">{latency(row.p95_ms)}</td>
          <td class="numeric">{latency(row.p99_ms)}</td>
          <td class={["numeric", row.tool_errors > 0 ? "bad" : "muted"]}>{rate(row.tool_errors, calls)}</td>
          <td class="numeric">
            {#each largestFirst(row.protocol_errors) as [code, times] (code)}
              <p class="bad">{code} × {count(times)}</p>
            {:else}
              <span class="muted">0</span>
            {/each}
          </td>
          <td class={["numeric", { muted: row.input_required === 0 }]}>{rate(row.input_required, calls)}</td>
          <td class={["numeric", { muted: row.disconnects === 0 }]}>{count(row.disconnects)}</td>
          <td class="numeric" title="{bytes(Math.round(row.output_bytes / calls))} a call">
            {bytes(row.output_bytes)}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  .numeric:not(:last-child) {
    padding-inline: var(--space-2);
  }
  /* Takes the width that the figures leave, and stays in view while they scroll. */
  th:first-child {
    position: sticky;
    left: 0;
    width: 100%;
    min-width: 170px;
    max-width: 0;
  }
  tbody th {
    padding-block: 6px;
    background: var(--surface);
  }
  .selected > * {
    background: var(--accent-soft);
  }
  button {
    display: block;
    max-width: 100%;
    text-align: left;
    font-weight: 500;
  }
  button:hover {
    color: var(--accent-text);
  }
  .bad {
    color: var(--danger);
  }

  @media (max-width: 1100px) {
    table {
      font-size: var(--text-small);
    }
    thead .numeric {
      white-space: normal;
    }
    .numeric:not(:last-child) {
      padding-inline: 6px;
    }
    th:first-child {
      min-width: 132px;
      padding-right: 0;
    }
  }
</style>
