<script lang="ts">
  import Page from "../../components/Page.svelte";
  import { BLANK_DEFINITION, toDraft } from "./draft";
  import ServerForm from "./ServerForm.svelte";
</script>

<Page title="Add a server"><ServerForm initial={toDraft("", BLANK_DEFINITION)} /></Page>
