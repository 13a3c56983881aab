<script lang="ts">
  import Spinner from "../../../components/Spinner.svelte";
  import { revealed } from "../../../lib/terminal-text";
  import { questions } from "../questions.svelte";
  import type { Run } from "../run.svelte";

  let { run }: { run: Run } = $props();

  const { progress, task } = $derived(run);
  const label = $derived.by(() => {
    if (questions.open.some((question) => question.run === run)) return "Waiting for your answer";
    if (task) return `Task ${task.status.replace("_", " ")}${task.message ? `: ${task.message}` : ""}`;
    return progress?.message || "Waiting for the server";
  });
</script>

<div>
  <p class="row muted">
    <Spinner />
    <span class="truncate">{revealed(label)}</span>
    {#if progress}<span class="numeric small">
        {progress.done}{progress.total ? ` of ${progress.total}` : ""}
      </span>{/if}
  </p>
  {#if progress?.total}<progress aria-label="Progress" value={progress.done} max={progress.total}
    ></progress>{/if}
</div>

<style>
  .numeric {
    margin-left: auto;
  }
  progress {
    display: block;
    width: 100%;
    height: 4px;
    margin-top: var(--space-2);
    appearance: none;
  }
  progress::-webkit-progress-bar {
    border-radius: 2px;
    background: var(--selected);
  }
  progress::-webkit-progress-value {
    border-radius: 2px;
    background: var(--accent);
  }
</style>
