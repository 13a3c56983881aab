<script lang="ts">
  import { query } from "../../api/query.svelte";
  import Loaded from "../../components/Loaded.svelte";
  import Section from "../../components/Section.svelte";
  import ExportForm from "./ExportForm.svelte";
  import ExportState from "./ExportState.svelte";

  // Each recorded call adds to what is held.
  const status = query("export.status", () => ({}), { on: ["export", "metrics"], pauseMs: 250 });
</script>

<Section title="OpenTelemetry export">
  <p class="muted">
    Sends a span and a duration for each call to a collector, Prometheus or another receiver of OTLP over
    HTTP. Arguments and results are never sent.
  </p>
  <Loaded query={status}>
    {#snippet children({ settings, signals })}
      {#if signals.length > 0}<ExportState {signals} />{/if}
      <ExportForm {settings} />
    {/snippet}
  </Loaded>
</Section>
