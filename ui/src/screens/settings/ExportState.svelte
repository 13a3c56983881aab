<script lang="ts">
  import type { SignalStatus } from "../../api/types";
  import Ago from "../../components/Ago.svelte";
  import Badge from "../../components/Badge.svelte";
  import Notice from "../../components/Notice.svelte";
  import Prose from "../../components/Prose.svelte";
  import { count } from "../../lib/format";
  import { errorsOf, SIGNAL_LABELS } from "./signals";

  let { signals }: { signals: SignalStatus[] } = $props();

  const errors = (isFailing: boolean) =>
    errorsOf(
      signals
        .filter((state) => state.is_failing === isFailing)
        .map(({ signal, last_error }) => ({ signal, error: last_error })),
    );
</script>

<div class="card">
  <table aria-label="State of the export">
    <thead>
      <tr>
        <th>Signal</th>
        <th>State</th>
        <th>Last success</th>
        <th class="numeric" title="Spans, or data points">Sent</th>
        <th class="numeric" title="Spans that are queued, or series that are kept">Held</th>
        <th class="numeric" title="Lost to a full queue, or refused by the receiver">Dropped</th>
      </tr>
    </thead>
    <tbody>
      {#each signals as { signal, is_failing, last_success, sent, held, dropped } (signal)}
        <tr>
          <th scope="row">{SIGNAL_LABELS[signal]}</th>
          <td>
            {#if is_failing}<Badge tone="danger">Failing</Badge>
            {:else if last_success}<Badge tone="success">Working</Badge>
            {:else}<Badge>Waiting</Badge>{/if}
          </td>
          <td>
            {#if last_success}<Ago at={last_success} />{:else}<span class="muted">None yet</span>{/if}
          </td>
          <td class="numeric">{count(sent)}</td>
          <td class="numeric">{count(held)}</td>
          <td class="numeric">{count(dropped)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
</div>
{#each errors(true) as { title, error } (title)}
  <Notice tone="danger" {title}>
    {#if error.hint}<p><Prose text={error.hint} /></p>{/if}
  </Notice>
{/each}
{#each errors(false) as { title, error } (title)}
  <p class="muted small">Last error, <Ago at={error.at} />. {title}</p>
{/each}

<style>
  table {
    table-layout: fixed;
  }
  thead th:nth-child(3) {
    width: 22%;
  }
</style>
