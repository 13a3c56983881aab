<script lang="ts">
  import type { MigrationStep } from "../../api/types";
  import Prose from "../../components/Prose.svelte";
  import Section from "../../components/Section.svelte";

  let { steps }: { steps: MigrationStep[] } = $props();
</script>

<Section title="Moving to the modern era">
  <ol class="card">
    {#each steps as { step, check }, index (index)}
      <li><Prose text={step} /> <span class="muted small">{check}</span></li>
    {/each}
  </ol>
</Section>

<style>
  ol {
    padding: var(--space-2) var(--space-3) var(--space-2) 34px;
  }
  li {
    padding-block: 3px;
  }
  li::marker {
    color: var(--text-muted);
  }
</style>
