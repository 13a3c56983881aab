<!-- @component A row that opens to show more. What it holds is made only while it is open. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type { Snippet } from "svelte";

  let { label, summary, children }: { label: string; summary: Snippet; children: Snippet } = $props();

  let open = $state(false);
</script>

<details aria-label={label} bind:open>
  <summary>
    {@render summary()}
    <span class="chevron"><ChevronRight size={14} /></span>
  </summary>
  {#if open}<div class="more">{@render children()}</div>{/if}
</details>

<style>
  details:not(:first-child) {
    border-top: var(--line);
  }
  summary {
    display: flex;
    align-items: start;
    gap: var(--space-2);
    padding: 7px var(--space-3);
    outline-offset: -2px;
    list-style: none;
    cursor: pointer;
  }
  summary::-webkit-details-marker {
    display: none;
  }
  summary:hover {
    background: var(--hover);
  }
  .chevron {
    display: flex;
    align-items: center;
    height: 1.5em;
    margin-left: auto;
    color: var(--text-muted);
  }
  [open] .chevron {
    rotate: 90deg;
  }
  .more {
    padding: var(--space-1) var(--space-3) var(--space-3) 34px;
  }
</style>
