<script lang="ts">
  import Page from "../../components/Page.svelte";
  import SupportView from "./SupportView.svelte";
</script>

<Page title="Support matrix"><SupportView server={null} /></Page>
