<!-- @component A tool's structured content, and whether it keeps the tool's own output schema. -->
<script lang="ts">
  import Badge from "../../../components/Badge.svelte";
  import JsonBranch from "../../../components/JsonBranch.svelte";
  import Notice from "../../../components/Notice.svelte";
  import { member, parseTree } from "../../../lib/json-tree";
  import { revealed } from "../../../lib/terminal-text";
  import { problemsOf } from "../form/validate";
  import { type Fields, isFields } from "../loose";

  let { json, result, schema }: { json: string; result: Fields; schema: unknown } = $props();

  const node = $derived(
    result.structuredContent === undefined ? undefined : member(parseTree(json), "structuredContent"),
  );
  const isPromised = $derived(isFields(schema) && result.isError !== true);
  const problems = $derived(node && isPromised ? problemsOf(result.structuredContent, schema as Fields) : []);
</script>

{#if node}
  <section aria-label="Structured content">
    <div class="row">
      <h4 class="muted small">Structured content</h4>
      {#if problems.length > 0}<Badge tone="danger">Breaks the output schema</Badge>{/if}
    </div>
    {#each problems as { path, message } (path)}
      <p class="problem small"><code>{revealed(path)}</code> {revealed(message)}</p>
    {/each}
    <div class="card"><JsonBranch nodes={node.kind === "container" ? node.children : [node]} /></div>
  </section>
{:else if isPromised}
  <Notice tone="warning" title="The tool has an output schema, but sent no structured content." />
{/if}

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-1);
  }
  h4 {
    font-weight: 500;
  }
  .problem {
    color: var(--danger);
  }
  .card {
    padding: var(--space-2);
    background: var(--surface-sunken);
  }
</style>
