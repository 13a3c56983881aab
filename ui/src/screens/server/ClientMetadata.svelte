<!-- @component The document to host at a server's `client_metadata_url`. -->
<script lang="ts">
  import { query } from "../../api/query.svelte";
  import CodeBlock from "../../components/CodeBlock.svelte";
  import Loaded from "../../components/Loaded.svelte";

  let { name, url }: { name: string; url: string } = $props();

  const metadata = query("server.client_metadata", () => ({ name }), { on: "status", pauseMs: 1000 });
</script>

<Loaded query={metadata}>
  {#snippet children(document)}
    <CodeBlock label="Client metadata" text={JSON.stringify(document, null, 2)} note="Host this at {url}" />
  {/snippet}
</Loaded>
