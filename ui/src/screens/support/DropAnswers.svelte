<script lang="ts">
  import type { AffectedHost, DropAnswer } from "../../api/types";
  import Ago from "../../components/Ago.svelte";
  import { FEATURE_LABELS } from "./features";
  import Verdict from "./Verdict.svelte";

  let { answers }: { answers: DropAnswer[] } = $props();
</script>

{#snippet listed(label: string, hosts: AffectedHost[])}
  {#if hosts.length > 0}
    <h4 class="muted small">{label}</h4>
    <ul>
      {#each hosts as { name, version, note, last_seen }, index (index)}
        <li>
          <span class="host">{name} {version}</span>
          <span class="muted">· {note} · last seen <Ago at={last_seen} /></span>
        </li>
      {/each}
    </ul>
  {/if}
{/snippet}

<div class="card">
  {#each answers as { feature, can_drop, reason, would_break, others } (feature)}
    <article aria-label={FEATURE_LABELS[feature]}>
      <h3>{FEATURE_LABELS[feature]}</h3>
      <div><Verdict canDrop={can_drop} /></div>
      <div>
        <p>{reason}</p>
        {@render listed("Would break", would_break)}
        {@render listed("Also seen", others)}
      </div>
    </article>
  {/each}
</div>

<style>
  article {
    display: grid;
    grid-template-columns: 92px 80px minmax(0, 1fr);
    align-items: baseline;
    padding: 10px var(--space-3);
  }
  article + article {
    border-top: var(--line);
  }
  h3,
  h4,
  .host {
    font-weight: 500;
  }
  h4 {
    margin-top: var(--space-2);
  }
</style>
