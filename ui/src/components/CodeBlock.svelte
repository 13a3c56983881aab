<script lang="ts">
  import type { Snippet } from "svelte";

  import CopyButton from "./CopyButton.svelte";

  interface Props {
    label: string;
    text: string;
    /** Stands on screen in place of the text that is copied. */
    shown?: string;
    note: string;
    /** More buttons. */
    children?: Snippet;
  }

  let { label, text, shown, note, children }: Props = $props();
</script>

<div class="card" role="group" aria-label={label}>
  <pre>{shown ?? text}</pre>
  <div class="row footer">
    <p class="muted small">{note}</p>
    {@render children?.()}
    <CopyButton {text} />
  </div>
</div>

<style>
  pre {
    padding: var(--space-3);
    background: var(--surface-sunken);
  }
  .footer {
    padding: var(--space-2) var(--space-2) var(--space-2) var(--space-3);
    border-top: var(--line);
  }
  p {
    flex: 1;
  }
</style>
