<script lang="ts">
  import { call } from "../../api/client";
  import { query } from "../../api/query.svelte";
  import { Task } from "../../api/task.svelte";
  import type { VersionFix } from "../../api/types";
  import Button from "../../components/Button.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import FormDialog from "../../components/FormDialog.svelte";
  import Notice from "../../components/Notice.svelte";

  let { name }: { name: string } = $props();

  const raised = query("warnings", () => ({ server: name }), { on: "warnings" });
  const warning = $derived(raised.value?.warnings.find(({ id }) => id === "floating-version"));
  const finding = new Task();
  let offer = $state.raw<VersionFix>();

  const fix = (dry_run: boolean) => call("pins.fix_version", { name, dry_run });
</script>

{#if warning}
  <Notice tone="warning" title={warning.message}>
    {#snippet action()}
      <Button busy={finding.busy} onclick={() => finding.run(async () => (offer = await fix(true)))}>
        Fix the version…
      </Button>
    {/snippet}
  </Notice>
  <ErrorNotice error={finding.error} />
{/if}
{#if offer}
  <FormDialog
    title="Fix the version?"
    submitLabel="Fix version"
    submit={() => fix(false)}
    onclose={() => (offer = undefined)}
  >
    <p><code>{offer.from}</code> becomes <code>{offer.to}</code>, which it runs now. The server restarts.</p>
  </FormDialog>
{/if}
