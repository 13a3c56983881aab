<!-- @component Exact text, in a box that grows with its lines. -->
<script lang="ts">
  import type { HTMLTextareaAttributes } from "svelte/elements";

  type Props = HTMLTextareaAttributes & { value: string; mono?: boolean; leastRows?: number };

  let { value = $bindable(), mono, leastRows = 1, ...attributes }: Props = $props();

  const MOST_ROWS = 16;
  const CHARACTERS_IN_A_ROW = 60;

  const rows = $derived(
    value
      .split("\n", MOST_ROWS)
      .reduce((sum, line) => sum + 1 + Math.floor(line.length / CHARACTERS_IN_A_ROW), 0),
  );
</script>

<textarea
  class={{ mono }}
  rows={Math.min(MOST_ROWS, Math.max(leastRows, rows))}
  autocapitalize="off"
  spellcheck="false"
  {...attributes}
  bind:value></textarea>

<style>
  textarea {
    display: block;
    width: 100%;
    padding: 4px var(--space-2);
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--surface);
    color: inherit;
    line-height: 20px;
    outline-offset: -1px;
    resize: none;
  }
  textarea:not(.mono) {
    font-family: inherit;
    font-size: inherit;
  }
  textarea::placeholder {
    color: var(--text-muted);
    opacity: 0.75;
  }
</style>
