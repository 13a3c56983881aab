<!-- @component A label and a hint, tied to the control that spreads the given attributes. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    label: string;
    hint?: string;
    children: Snippet<[{ id: string; "aria-describedby"?: string }]>;
  }

  let { label, hint, children }: Props = $props();

  const id = $props.id();
</script>

<div class="stack">
  <label for={id}>{label}</label>
  {@render children({ id, "aria-describedby": hint && `${id}-hint` })}
  {#if hint}<p id="{id}-hint" class="muted small">{hint}</p>{/if}
</div>

<style>
  div {
    align-content: start;
    gap: var(--space-1);
  }
  label {
    font-weight: 500;
  }
</style>
