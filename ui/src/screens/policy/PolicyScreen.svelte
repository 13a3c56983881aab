<script lang="ts">
  import { query } from "../../api/query.svelte";
  import type { Status } from "../../api/types";
  import Loaded from "../../components/Loaded.svelte";
  import Page from "../../components/Page.svelte";
  import Decisions from "./Decisions.svelte";
  import Explain from "./Explain.svelte";
  import RuleList from "./RuleList.svelte";

  let { status }: { status: Status } = $props();

  const policy = query("policy.rules", () => ({}), { on: "config" });
</script>

<Page title="Policy">
  <Loaded query={policy}>
    {#snippet children({ rules })}
      <RuleList {rules} {status} />
      <!-- An answer about other rules would mislead. -->
      {#key JSON.stringify(rules)}
        {#if status.servers.length > 0}<Explain {status} />{/if}
      {/key}
    {/snippet}
  </Loaded>
  <Decisions />
</Page>
