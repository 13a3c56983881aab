<script lang="ts">
  import ClipboardCheck from "@lucide/svelte/icons/clipboard-check";

  import { query } from "../../api/query.svelte";
  import EmptyState from "../../components/EmptyState.svelte";
  import Loaded from "../../components/Loaded.svelte";
  import Report from "./Report.svelte";
  import RunForm from "./RunForm.svelte";
  import SaveReport from "./SaveReport.svelte";

  let { name }: { name: string } = $props();

  const last = query("audit.last", () => ({ name }), { on: "audits" });
</script>

<RunForm {name} />
<Loaded query={last}>
  {#snippet children({ report })}
    {#if report}
      <Report {report} />
      <SaveReport {name} />
    {:else}
      <EmptyState
        icon={ClipboardCheck}
        title="Not audited yet"
        text="An audit judges the server against the author's checklist, with evidence and a fix for each finding. It runs no tool unless you allow it."
      />
    {/if}
  {/snippet}
</Loaded>
