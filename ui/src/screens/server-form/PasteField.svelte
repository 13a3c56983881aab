<!-- @component Fills the form from pasted text, which may hold credentials and so is never left in view. -->
<script lang="ts">
  import { call } from "../../api/client";
  import { Task } from "../../api/task.svelte";
  import type { PastedServer } from "../../api/types";
  import Button from "../../components/Button.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import TextField from "../../components/TextField.svelte";

  let { onread }: { onread: (server: PastedServer) => void } = $props();

  const reading = new Task();
  let typed = $state("");
  let servers = $state.raw<PastedServer[]>([]);
  let chosen = $state.raw<PastedServer>();

  function choose(server: PastedServer | undefined) {
    chosen = server;
    if (server) onread(server);
  }

  function read(event: Event, text: string) {
    event.preventDefault();
    void reading.run(async () => {
      ({ servers } = await call("server.read_snippet", { text }));
      typed = "";
      choose(servers[0]);
    });
  }
</script>

<TextField
  label="Paste from a README"
  placeholder="JSON or TOML for any host, a command line, or a URL"
  hint={chosen ? "The form is filled in. Its credentials will go to the keychain." : undefined}
  bind:value={typed}
  onpaste={(event) => read(event, event.clipboardData?.getData("text/plain") ?? "")}
  onkeydown={(event) => event.key === "Enter" && !event.isComposing && read(event, typed)}
/>
<ErrorNotice error={reading.error} />
{#if servers.length > 1}
  <div class="row" role="group" aria-label="Pasted servers">
    <span class="muted">It has {servers.length} servers. Add</span>
    {#each servers as server (server)}
      <Button variant={server === chosen ? "default" : "ghost"} onclick={() => choose(server)}>
        {server.name || "unnamed"}
      </Button>
    {/each}
  </div>
{/if}

<style>
  .row {
    flex-wrap: wrap;
  }
</style>
