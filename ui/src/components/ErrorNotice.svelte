<script lang="ts">
  import type { Snippet } from "svelte";

  import type { ApiError } from "../api/types";
  import Notice from "./Notice.svelte";
  import Prose from "./Prose.svelte";

  let { error, action }: { error: ApiError | null; action?: Snippet } = $props();
</script>

{#if error}
  <Notice tone="danger" title={error.message} {action}>
    {#if error.hint}<p><Prose text={error.hint} /></p>{/if}
  </Notice>
{/if}
