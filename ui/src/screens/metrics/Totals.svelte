<script lang="ts">
  import type { ToolMetrics } from "../../api/types";
  import Figures from "../../components/Figures.svelte";
  import { bytes, count, rate } from "../../lib/format";
  import { totals } from "./tool-metrics";

  let { tools }: { tools: ToolMetrics[] } = $props();

  const { calls, toolErrors, protocolErrors, outputBytes } = $derived(totals(tools));
</script>

<Figures
  figures={[
    { label: "Calls", value: count(calls) },
    { label: "isError rate", value: rate(toolErrors, calls) },
    { label: "Protocol errors", value: count(protocolErrors) },
    { label: "Output", value: bytes(outputBytes) },
  ]}
/>
