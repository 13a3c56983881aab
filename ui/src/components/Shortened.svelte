<!-- @component A card that shows the start of a list, and the rest on request. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";

  import { count } from "../lib/format";

  let { items, first, children }: { items: T[]; first: number; children: Snippet<[T[]]> } = $props();

  let showsAll = $state(false);
  // The button takes the room of a row, so it never hides just one.
  const isLong = $derived(items.length > first + 1);
</script>

<div class="card">
  {@render children(isLong && !showsAll ? items.slice(0, first) : items)}
  {#if isLong}
    <button class="muted small" aria-expanded={showsAll} onclick={() => (showsAll = !showsAll)}>
      {showsAll ? "Show fewer" : `Show all ${count(items.length)}`}
    </button>
  {/if}
</div>

<style>
  button {
    width: 100%;
    padding: 6px var(--space-3);
    border-top: var(--line);
    text-align: left;
    outline-offset: -2px;
  }
  button:hover {
    background: var(--hover);
  }
</style>
