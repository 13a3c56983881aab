<script lang="ts">
  import Page from "../../components/Page.svelte";
  import WarningList from "./WarningList.svelte";
</script>

<Page title="Warnings"><WarningList server={null} /></Page>
