<!-- @component JSON text as a tree, with its numbers and its order of keys as they are. -->
<script lang="ts">
  import { parseTree } from "../lib/json-tree";
  import { revealed } from "../lib/terminal-text";
  import JsonBranch from "./JsonBranch.svelte";

  let { json }: { json: string } = $props();

  // Derived, so that the same text read again leaves the tree as it is.
  const text = $derived(json);
  const root = $derived(parseTree(text));
</script>

{#if root?.kind === "container"}
  <JsonBranch nodes={root.children} />
{:else}
  <pre class="muted">{revealed(text)}</pre>
{/if}
