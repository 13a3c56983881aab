<script lang="ts">
  import type { Status } from "../api/types";
  import Notice from "../components/Notice.svelte";
  import Prose from "../components/Prose.svelte";

  let { status }: { status: Status } = $props();
</script>

<div class="banners">
  {#if status.config_error}
    {const { file, line, cause } = $derived(status.config_error)}
    <Notice tone="danger" banner title="The config file has an error. Its last good version stays in force.">
      <p><code>{line === null ? file : `${file}:${line}`}</code></p>
      <p><Prose text={cause} /></p>
    </Notice>
  {/if}
  {#each status.problems as problem, index (index)}
    <Notice tone="warning" banner title={problem} />
  {/each}
</div>

<style>
  .banners {
    flex: none;
    max-height: 35vh;
    overflow-y: auto;
  }
</style>
