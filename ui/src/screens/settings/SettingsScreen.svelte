<script lang="ts">
  import Page from "../../components/Page.svelte";
  import DaemonSection from "./DaemonSection.svelte";
  import ExportSection from "./ExportSection.svelte";
  import StartupSection from "./StartupSection.svelte";
</script>

<Page title="Settings">
  <div class="stack">
    <StartupSection />
    <ExportSection />
    <DaemonSection />
  </div>
</Page>

<style>
  div {
    grid-template-columns: minmax(0, 680px);
    gap: var(--space-5);
  }
</style>
