<!-- @component A few headline figures side by side. -->
<script lang="ts">
  let { figures }: { figures: { label: string; value: string; note?: string }[] } = $props();
</script>

<dl class="card">
  {#each figures as { label, value, note } (label)}
    <div>
      <dt class="truncate">{label}</dt>
      <dd class="value truncate">{value}</dd>
      {#if note !== undefined}<dd class="muted small truncate">{note || "\u00A0"}</dd>{/if}
    </div>
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
  }
  div {
    padding: 10px var(--space-3);
  }
  div + div {
    border-left: var(--line);
  }
  dt {
    color: var(--text-muted);
    font-size: var(--text-small);
  }
  .value {
    font-size: var(--text-display);
    font-weight: 600;
    font-variant-numeric: tabular-nums;
    letter-spacing: -0.02em;
    line-height: 1.3;
  }
</style>
