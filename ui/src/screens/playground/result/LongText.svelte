<!-- @component A server's text with nothing hidden. A long one is laid out only on request. -->
<script lang="ts">
  import { plural } from "../../../lib/format";
  import { revealed } from "../../../lib/terminal-text";

  let { text }: { text: string } = $props();

  const AT_FIRST = 50_000;

  let showsAll = $state(false);
</script>

<pre>{revealed((showsAll ? text : text.slice(0, AT_FIRST)).replaceAll("\r\n", "\n"))}</pre>
{#if text.length > AT_FIRST && !showsAll}
  <button class="text-link small" onclick={() => (showsAll = true)}>
    Show all {plural(text.length, "character")}
  </button>
{/if}
