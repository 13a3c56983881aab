<script lang="ts">
  import type { Snippet } from "svelte";

  let { tone, children }: { tone?: "success" | "warning" | "danger"; children: Snippet } = $props();
</script>

<span class={tone}>{@render children()}</span>

<style>
  span {
    --tone: var(--text-secondary);
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: var(--space-1);
    height: 18px;
    padding: 0 6px;
    border-radius: 5px;
    background: color-mix(in srgb, var(--tone) 11%, transparent);
    color: var(--tone);
    font-size: 11px;
    font-weight: 500;
    white-space: nowrap;
  }
  .success {
    --tone: var(--success);
  }
  .warning {
    --tone: var(--warning);
  }
  .danger {
    --tone: var(--danger);
  }
</style>
