<script lang="ts">
  import Page from "../../components/Page.svelte";
  import MetricsView from "./MetricsView.svelte";
</script>

<Page title="Metrics"><MetricsView server={null} /></Page>
