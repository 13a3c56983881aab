<!-- @component Lines that begin with `+`, `-`, `@` or a space. -->
<script lang="ts">
  let { text }: { text: string } = $props();

  const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };
</script>

{#each text.trimEnd().split("\n") as line, index (index)}
  <pre class={KINDS[line.charAt(0)]}>{line}</pre>
{/each}

<style>
  pre {
    min-height: 1.5em;
    padding: 0 var(--space-3);
    tab-size: 2;
  }
  .added {
    background: color-mix(in srgb, var(--success) 14%, transparent);
  }
  .removed {
    background: var(--danger-soft);
  }
</style>
