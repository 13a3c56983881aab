<!-- @component Names a chart's colours. The parent lays them out. -->
<script lang="ts">
  let { keys }: { keys: { label: string; color: string; value?: string }[] } = $props();
</script>

{#each keys as { label, color, value } (color)}
  <span class="row key muted small">
    <span class="swatch" style:background="var({color})"></span>
    <span class="truncate">{label}</span>
    {#if value}<span class="value numeric">{value}</span>{/if}
  </span>
{/each}

<style>
  .key {
    gap: 5px;
    min-width: 0;
    max-width: 240px;
  }
  .swatch {
    flex: none;
    width: 8px;
    height: 8px;
    border-radius: 2px;
  }
  .value {
    margin-left: auto;
    padding-left: var(--space-2);
    color: var(--text);
  }
</style>
