<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import { revealed } from "../../lib/terminal-text";
  import { appUriOf, type Entry, isVisibleTo } from "./entries";
  import { fields, words } from "./loose";

  let { entry }: { entry: Entry } = $props();

  const LONGEST = 400;

  const { name, key, title, description, definition } = $derived(entry);
  const hints = $derived(fields(definition.annotations));
  let showsAll = $state(false);
</script>

<div class="heading">
  <div class="row">
    <h2>{revealed(name)}</h2>
    {#if title && title !== name}<span class="muted">{revealed(title)}</span>{/if}
    {#if hints.readOnlyHint === true}
      <Badge tone="success">Read-only</Badge>
    {:else if hints.destructiveHint === true}
      <Badge tone="danger">Destructive</Badge>
    {/if}
    {#if appUriOf(entry)}<Badge>App</Badge>{/if}
    {#if !isVisibleTo(entry, "model")}<Badge>Hidden from the model</Badge>{/if}
    {#if words(definition.mimeType)}<span class="muted small">
        {revealed(words(definition.mimeType))}
      </span>{/if}
  </div>
  {#if key !== name}<code class="muted">{revealed(key)}</code>{/if}
  {#if description}
    <p>
      {revealed(
        showsAll ? description : description.slice(0, LONGEST),
      )}{#if description.length > LONGEST && !showsAll}…
        <button type="button" class="text-link" onclick={() => (showsAll = true)}>More</button>
      {/if}
    </p>
  {/if}
</div>

<style>
  .heading {
    display: grid;
    gap: var(--space-1);
    overflow-wrap: anywhere;
  }
  .row {
    flex-wrap: wrap;
    row-gap: 2px;
  }
  h2 {
    font-size: var(--text-large);
  }
  p {
    color: var(--text-secondary);
    white-space: pre-line;
  }
</style>
