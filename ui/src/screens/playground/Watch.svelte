<!-- @component While it is checked, each update of the resource is announced. -->
<script lang="ts">
  import { untrack } from "svelte";

  import Checkbox from "../../components/Checkbox.svelte";
  import { revealed } from "../../lib/terminal-text";
  import { fieldsIn, words } from "./loose";
  import { Run } from "./run.svelte";

  let { server, uri, onupdate }: { server: string; uri: string; onupdate: () => void } = $props();

  let isWanted = $state(false);
  let run = $state.raw<Run>();
  const watched = $derived(isWanted ? uri : undefined);
  const status = $derived.by(() => {
    const outcome = run?.outcome;
    if (!run || outcome?.kind === "cancelled") return "";
    if (!outcome) return run.notes.count > 0 ? "Watching" : "";
    return outcome.kind === "failed" ? outcome.error.message : words(fieldsIn(outcome.json).message);
  });

  $effect(() => {
    if (watched === undefined) return;
    const params = JSON.stringify({ notifications: { resourceSubscriptions: [watched] } });
    const listening = untrack(() => new Run(server, { method: "subscriptions/listen", params }));
    listening.onnotification = (method) => method === "notifications/resources/updated" && onupdate();
    run = listening;
    return () => listening.cancel();
  });
</script>

<Checkbox label="Read again on each update" bind:checked={isWanted} />
<span class="muted small" role="status">{revealed(status)}</span>
