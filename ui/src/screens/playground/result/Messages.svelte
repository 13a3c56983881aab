<script lang="ts">
  import { revealed } from "../../../lib/terminal-text";
  import { fields, items, words } from "../loose";
  import Blocks from "./Blocks.svelte";

  let { server, messages, asMarkdown }: { server: string; messages: unknown; asMarkdown?: boolean } =
    $props();
</script>

{#each items(messages).map(fields) as { role, content }, index (index)}
  <div>
    <p class="muted small">{revealed(words(role))}</p>
    <Blocks {server} blocks={[content].flat()} {asMarkdown} />
  </div>
{/each}

<style>
  p {
    margin-bottom: var(--space-1);
    font-weight: 500;
    text-transform: capitalize;
  }
</style>
