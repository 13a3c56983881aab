<script lang="ts">
  import Download from "@lucide/svelte/icons/download";

  import { exportAudit } from "../../api/client";
  import { Task } from "../../api/task.svelte";
  import type { AuditFile } from "../../api/types";
  import Button from "../../components/Button.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import Section from "../../components/Section.svelte";

  let { name }: { name: string } = $props();

  const FILES: [AuditFile, string][] = [
    ["markdown", "Markdown"],
    ["sarif", "SARIF"],
    ["json", "JSON"],
    ["snapshot", "Snapshot"],
  ];
  const saving = new Task();
  let savedAs = $state("");

  async function save(file: AuditFile) {
    savedAs = "";
    savedAs = await exportAudit({ name, file });
  }
</script>

<Section title="Save">
  <div class="row">
    {#each FILES as [file, title] (file)}
      <Button icon={Download} label="Save {title}" onclick={() => saving.run(() => save(file))}>
        {title}
      </Button>
    {/each}
  </div>
  <p class="small muted" role="status">
    {#if savedAs}Saved as <code>{savedAs}</code>{:else}A snapshot is a baseline for a later audit.{/if}
  </p>
  <ErrorNotice error={saving.error} />
</Section>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>
