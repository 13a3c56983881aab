<!-- @component Shows a query's answer, its error, or that it is on its way. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";

  import type { Query } from "../api/query.svelte";
  import ErrorNotice from "./ErrorNotice.svelte";
  import Loading from "./Loading.svelte";

  let { query, children }: { query: Query<T>; children: Snippet<[T]> } = $props();
</script>

<ErrorNotice error={query.error} />
{#if query.value !== undefined}
  {@render children(query.value)}
{:else if !query.error}
  <Loading />
{/if}
