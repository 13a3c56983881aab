<script lang="ts">
  import type { Payload } from "../../api/types";
  import { revealed } from "../../lib/terminal-text";
  import { parseTree } from "./json-tree";
  import JsonBranch from "./JsonBranch.svelte";

  let { payload }: { payload: Payload } = $props();

  // Derived, so that the same text read again leaves the tree as it is.
  const text = $derived(payload.text);
  const root = $derived(parseTree(text));
</script>

{#if root?.kind === "container"}
  <JsonBranch nodes={root.children} />
{:else}
  <pre class="muted">{revealed(text)}</pre>
{/if}
