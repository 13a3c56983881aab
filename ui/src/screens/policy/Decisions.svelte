<script lang="ts">
  import { query } from "../../api/query.svelte";
  import Badge from "../../components/Badge.svelte";
  import Checkbox from "../../components/Checkbox.svelte";
  import Loaded from "../../components/Loaded.svelte";
  import Section from "../../components/Section.svelte";
  import { dateAndTime, timeOfDay } from "../../lib/format";
  import { revealed } from "../../lib/terminal-text";
  import { VERDICTS } from "./rules";

  const SHOWN = 100;

  let withAllowed = $state(false);
  const latest = query(
    "policy.decisions",
    () => ({ server: null, with_allowed: withAllowed, limit: SHOWN }),
    {
      on: ["metrics", "reviews"],
      pauseMs: 1000,
    },
  );
</script>

<Section title="Latest decisions">
  {#snippet actions()}<Checkbox label="Also allowed calls" bind:checked={withAllowed} />{/snippet}
  <Loaded query={latest}>
    {#snippet children({ decisions })}
      <div class="card">
        {#if decisions.length === 0}
          <p class="none muted">None yet.</p>
        {:else}
          <table aria-label="Decisions">
            <thead>
              <tr>
                <th class="time">Time</th><th class="verdict">Decision</th><th>Call</th><th>Host</th><th
                  class="rule numeric"
                >
                  Rule
                </th>
              </tr>
            </thead>
            <tbody>
              {#each decisions as { at, verdict, server, tool, host, profile, rule }, index (index)}
                {const [label, tone] = $derived(VERDICTS[verdict])}
                <tr>
                  <td class="muted small" title={dateAndTime(at)}>{timeOfDay(at)}</td>
                  <td><Badge {tone}>{label}</Badge></td>
                  <td class="truncate"><span class="muted">{server} /</span> {revealed(tool)}</td>
                  <td class="muted truncate">{revealed(host)}{profile === null ? "" : ` via ${profile}`}</td>
                  <td class="numeric muted">{rule ?? "–"}</td>
                </tr>
              {/each}
            </tbody>
          </table>
        {/if}
      </div>
    {/snippet}
  </Loaded>
</Section>

<style>
  table {
    table-layout: fixed;
  }
  .time {
    width: 80px;
  }
  .verdict {
    width: 120px;
  }
  .rule {
    width: 56px;
  }
  .none {
    padding: var(--space-3);
  }
</style>
