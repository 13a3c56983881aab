<!-- @component Pieces of what a server said, side by side under their titles. -->
<script lang="ts">
  import { revealed } from "../../lib/terminal-text";

  let { texts }: { texts: Record<string, string | null> } = $props();

  const given = $derived(
    Object.entries(texts).filter((entry): entry is [string, string] => entry[1] !== null),
  );
</script>

{#if given.length > 0}
  <div>
    {#each given as [title, text] (title)}
      <figure>
        <figcaption class="muted small">{title}</figcaption>
        <pre>{revealed(text)}</pre>
      </figure>
    {/each}
  </div>
{/if}

<style>
  div {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(260px, 1fr));
    gap: var(--space-2);
    margin: var(--space-1) 0;
  }
  figure {
    padding: 6px var(--space-2);
    border: var(--line);
    border-radius: var(--radius);
    background: var(--surface-sunken);
  }
</style>
