<!-- @component A message from the daemon, in which `backticks` mark code. Nothing else in it is markup. -->
<script lang="ts">
  import { sentence } from "../lib/format";

  /** With `goesOn`, it does not begin a sentence. */
  let { text, goesOn }: { text: string; goesOn?: boolean } = $props();

  const parts = $derived((goesOn ? text : sentence(text)).split(/`([^`]+)`/));
</script>

{#each parts as part, index (index)}{#if index % 2}<code>{part}</code>{:else}{part}{/if}{/each}

<style>
  code {
    padding: 1px 3px;
    border-radius: 4px;
    background: var(--selected);
    font-weight: 400;
  }
</style>
