<script lang="ts">
  import { onDestroy } from "svelte";

  import { openLink } from "../../api/client";
  import FormDialog from "../../components/FormDialog.svelte";
  import { links } from "./links.svelte";

  let wasOpened = false;

  function onclose() {
    links.asked?.settle(wasOpened);
    wasOpened = false;
  }

  onDestroy(onclose);
</script>

{#if links.asked}
  {const { url } = $derived(links.asked)}
  <FormDialog
    title="Open {new URL(url).host}?"
    submitLabel="Open in browser"
    submit={() => openLink(url).then(() => (wasOpened = true))}
    {onclose}
  >
    <pre>{url}</pre>
  </FormDialog>
{/if}
