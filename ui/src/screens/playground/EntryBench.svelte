<!-- @component The workbench of the entry with this key, once its list has come. -->
<script lang="ts">
  import SearchX from "@lucide/svelte/icons/search-x";
  import type { ComponentProps } from "svelte";

  import type { Query } from "../../api/query.svelte";
  import type { EntryKind } from "../../api/types";
  import EmptyState from "../../components/EmptyState.svelte";
  import Loading from "../../components/Loading.svelte";
  import { revealed } from "../../lib/terminal-text";
  import { type Entry, toEntry } from "./entries";
  import Workbench from "./Workbench.svelte";

  type Props = ComponentProps<typeof Workbench> & { kind: EntryKind; key: string; list: Query<Entry[]> };

  let { kind, key, list, ...bench }: Props = $props();

  // A server may serve resources that it does not list.
  const entry = $derived(
    list.value?.find((entry) => entry.key === key) ??
      (kind === "resource" ? toEntry(kind, JSON.stringify({ uri: key })) : undefined),
  );
</script>

{#if entry}
  <Workbench {...bench} {entry} siblings={list.value} />
{:else if list.value}
  <EmptyState
    icon={SearchX}
    title="No {kind} “{revealed(key)}”"
    text="{bench.server} does not list it now."
  />
{:else if !list.error}
  <Loading />
{/if}
