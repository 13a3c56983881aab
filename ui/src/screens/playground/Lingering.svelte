<!-- @component Leaves the screen at once, but the page only after an App within it has had time to tear down. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  let { onleave, children }: { onleave?: () => void; children: Snippet } = $props();

  const TEARDOWN_MS = 300;

  const linger = (element: Element) => ({ duration: element.querySelector("iframe") ? TEARDOWN_MS : 0 });
</script>

<div out:linger|global onoutrostart={onleave}>{@render children()}</div>

<style>
  div {
    display: contents;
  }
  div:global([inert]) {
    display: none;
  }
</style>
