<script lang="ts">
  import { call } from "../../api/client";
  import { Task } from "../../api/task.svelte";
  import Button from "../../components/Button.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import Section from "../../components/Section.svelte";
  import { revealed } from "../../lib/terminal-text";

  let { server, tools }: { server: string; tools: string[] } = $props();

  const forgetting = new Task();
</script>

<Section title="Always allowed">
  <div class="card">
    {#each tools as tool, index (index)}
      <div class="row">
        <span class="truncate">{revealed(tool)}</span>
        <Button
          label="Review again: {tool}"
          onclick={() => forgetting.run(() => call("review.forget", { server, tool }))}
        >
          Review again
        </Button>
      </div>
    {/each}
  </div>
  <ErrorNotice error={forgetting.error} />
</Section>

<style>
  .row {
    justify-content: space-between;
    padding: var(--space-2) var(--space-3);
  }
  .row + .row {
    border-top: var(--line);
  }
</style>
