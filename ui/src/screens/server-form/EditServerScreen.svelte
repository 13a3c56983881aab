<script lang="ts">
  import { query } from "../../api/query.svelte";
  import Loaded from "../../components/Loaded.svelte";
  import Page from "../../components/Page.svelte";
  import { toDraft } from "./draft";
  import ServerForm from "./ServerForm.svelte";

  let { name }: { name: string } = $props();

  const definition = query("server.definition", () => ({ name }));
</script>

<Page title="Edit {name}">
  <Loaded query={definition}>
    {#snippet children(definition)}<ServerForm initial={toDraft(name, definition)} />{/snippet}
  </Loaded>
</Page>
