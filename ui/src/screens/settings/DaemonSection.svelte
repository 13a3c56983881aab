<script lang="ts">
  import Power from "@lucide/svelte/icons/power";

  import { call } from "../../api/client";
  import { query } from "../../api/query.svelte";
  import Button from "../../components/Button.svelte";
  import FormDialog from "../../components/FormDialog.svelte";
  import Loaded from "../../components/Loaded.svelte";
  import Section from "../../components/Section.svelte";

  const info = query("daemon.status", () => ({}), { on: "status" });
  let isAsking = $state(false);
</script>

<Section title="Daemon">
  {#snippet actions()}
    <Button icon={Power} onclick={() => (isAsking = true)}>Stop the daemon</Button>
  {/snippet}
  <Loaded query={info}>
    {#snippet children({ version, pid, config_file, logs_dir })}
      <dl class="card pairs">
        {#each Object.entries( { Version: version, Process: pid, Servers: config_file, Logs: logs_dir } ) as [term, value] (term)}
          <div>
            <dt>{term}</dt>
            <dd class="mono">{value}</dd>
          </div>
        {/each}
      </dl>
    {/snippet}
  </Loaded>
</Section>
{#if isAsking}
  <FormDialog
    title="Stop the daemon?"
    submitLabel="Stop"
    variant="danger"
    submit={() => call("daemon.stop", {})}
    onclose={() => (isAsking = false)}
  >
    <p>All servers end, and calls in flight get an error. The next request from a host starts it again.</p>
  </FormDialog>
{/if}
