<script lang="ts">
  import { query } from "../../api/query.svelte";
  import type { ServerStatus } from "../../api/types";
  import Loaded from "../../components/Loaded.svelte";
  import AlwaysAllowed from "./AlwaysAllowed.svelte";
  import FloatingVersion from "./FloatingVersion.svelte";
  import Pins from "./Pins.svelte";
  import SandboxForm from "./SandboxForm.svelte";

  let { server }: { server: ServerStatus } = $props();

  const name = $derived(server.name);
  const definition = query("server.definition", () => ({ name }), { on: "config" });
</script>

<Loaded query={definition}>
  {#snippet children({ sandbox, always_allow })}
    <FloatingVersion {name} />
    <Pins {name} />
    {#if server.transport !== "remote"}
      {#key JSON.stringify(sandbox)}<SandboxForm {name} saved={sandbox} />{/key}
    {/if}
    {#if always_allow}<AlwaysAllowed server={name} tools={always_allow} />{/if}
  {/snippet}
</Loaded>
