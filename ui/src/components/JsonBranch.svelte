<!-- @component The members of an object or an array. What is closed, or far down, is not made. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";

  import { count, plural } from "../lib/format";
  import { revealed } from "../lib/terminal-text";
  import type { JsonNode } from "../lib/json-tree";
  import JsonBranch from "./JsonBranch.svelte";

  let { nodes, depth = 0 }: { nodes: JsonNode[]; depth?: number } = $props();

  const AT_A_TIME = 200;
  const LONGEST_STRING = 10_000;
  const OPEN_LEVELS = 2;
  const MOST_OPEN_SIBLINGS = 12;

  let shown = $state(AT_A_TIME);
  const toggled = $state<Record<number, boolean>>({});

  const startsOpen = ({ key }: JsonNode) =>
    depth < OPEN_LEVELS && nodes.length <= MOST_OPEN_SIBLINGS && key !== "_meta";
</script>

<ul class="mono">
  {#each nodes.slice(0, shown) as node, index (index)}
    {const key = $derived(revealed(node.key ?? String(index)))}
    {const isOpen = $derived(toggled[index] ?? startsOpen(node))}
    <li>
      {#if node.kind === "container"}
        <button aria-expanded={isOpen} onclick={() => (toggled[index] = !isOpen)}>
          <ChevronRight size={12} />
          <span class="key">{key}:</span>
          <span class="muted">{plural(node.children.length, node.text === "[" ? "item" : "key")}</span>
        </button>
        {#if isOpen}<div class="children"><JsonBranch nodes={node.children} depth={depth + 1} /></div>{/if}
      {:else}
        <p>
          <span class="key">{key}:</span>
          {#if node.text.length > LONGEST_STRING && !toggled[index]}
            <span class={node.kind}>"{revealed(node.text.slice(0, LONGEST_STRING))}</span>
            <button class="text-link" onclick={() => (toggled[index] = true)}>
              Show all {plural(node.text.length, "character")}
            </button>
          {:else}
            <span class={node.kind}>{node.kind === "string" ? `"${revealed(node.text)}"` : node.text}</span>
          {/if}
        </p>
      {/if}
    </li>
  {/each}
  {#if nodes.length > shown}
    <li>
      <button class="text-link more" onclick={() => (shown += AT_A_TIME)}>
        Show more of {count(nodes.length)}
      </button>
    </li>
  {/if}
</ul>

<style>
  ul {
    line-height: 20px;
    overflow-wrap: anywhere;
  }
  button {
    text-align: left;
  }
  button :global(svg) {
    margin-right: -3px;
    color: var(--text-muted);
    vertical-align: -2px;
  }
  [aria-expanded="true"] :global(svg) {
    transform: rotate(90deg);
  }
  p,
  .more {
    padding-left: 16px;
  }
  .children {
    margin-left: 5px;
    padding-left: 7px;
    border-left: var(--line);
  }
  .key {
    color: var(--text-secondary);
  }
  .string {
    white-space: pre-wrap;
  }
  .literal {
    color: var(--accent-text);
  }
</style>
