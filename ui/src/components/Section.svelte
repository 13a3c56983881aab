<script lang="ts">
  import type { Snippet } from "svelte";

  let { title, actions, children }: { title: string; actions?: Snippet; children: Snippet } = $props();

  const id = $props.id();
</script>

<section class="stack" aria-labelledby={id}>
  <div class="row">
    <h2 {id}>{title}</h2>
    {@render actions?.()}
  </div>
  {@render children()}
</section>

<style>
  section {
    align-content: start;
    gap: var(--space-2);
  }
  h2 {
    margin-right: auto;
  }
</style>
