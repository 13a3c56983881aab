<script lang="ts">
  import type { ServerStatus } from "../../api/types";
  import StateLabel from "../../components/StateLabel.svelte";
  import { elapsed } from "../../lib/format";
  import { now } from "../../lib/now";

  let { server }: { server: ServerStatus } = $props();
</script>

<div class="card">
  {#if server.instances.length === 0}
    <p class="muted">No instance is running.</p>
  {:else}
    <table aria-label="Instances">
      <thead>
        <tr><th>Owner</th><th>State</th><th class="numeric">PID</th><th class="numeric">Up for</th></tr>
      </thead>
      <tbody>
        {#each server.instances as { host, state, pid, started_at }, index (index)}
          <tr>
            <th scope="row">{host ?? "Main instance"}</th>
            <td><StateLabel {state} /></td>
            <td class="numeric">{pid ?? "–"}</td>
            <td class="numeric muted">{elapsed(now() - started_at)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  {/if}
</div>

<style>
  p {
    padding: var(--space-3);
  }
  th {
    overflow-wrap: anywhere;
  }
</style>
