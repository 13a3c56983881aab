<script lang="ts">
  import LogIn from "@lucide/svelte/icons/log-in";
  import { onDestroy } from "svelte";

  import { call, stream } from "../../api/client";
  import { query } from "../../api/query.svelte";
  import { Task } from "../../api/task.svelte";
  import type { ApiError, LoginBegun, LoginState, ServerStatus } from "../../api/types";
  import Button from "../../components/Button.svelte";
  import CopyButton from "../../components/CopyButton.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import Section from "../../components/Section.svelte";
  import Spinner from "../../components/Spinner.svelte";
  import ClientMetadata from "./ClientMetadata.svelte";

  let { server }: { server: ServerStatus } = $props();

  const STATES: Record<LoginState | "unasked", string> = {
    unasked: "The server has not asked for a login yet.",
    needed: "The server needs a login. One login serves all hosts.",
    active: "Logged in, for all hosts.",
    "needs-more-scopes": "A call needed more rights than this login gives. Log in again to grant them.",
  };

  let cancel = $state<(() => void) | null>(null);
  let begun = $state.raw<LoginBegun | null>(null);
  const task = new Task();
  const definition = query("server.definition", () => ({ name: server.name }), {
    on: "status",
    pauseMs: 1000,
  });
  const metadataUrl = $derived(definition.value?.oauth?.client_metadata_url);
  const isWanted = $derived(server.login === "needed" || server.login === "needs-more-scopes");

  function logIn() {
    task.error = null;
    cancel = stream(
      "server.login",
      { name: server.name, open_browser: true },
      { onOpen: (answer) => (begun = answer), onItem: ({ error }) => end(error), onEnd: end },
    );
  }

  function end(error: ApiError | null = null) {
    cancel?.();
    [cancel, begun, task.error] = [null, null, error];
  }

  onDestroy(end);
</script>

<Section title="Login">
  <div class="card row login">
    {#if cancel}
      <Spinner />
      <p role="status">
        {#if !begun?.url}
          Contacting the server's issuer…
        {:else if begun.browser_opened}
          Approve the login in your browser. If none has opened, copy the page's address.
        {:else}
          No browser could be opened. Copy the page's address, and open it in one.
        {/if}
      </p>
      {#if begun?.url}<CopyButton text={begun.url} />{/if}
      <Button onclick={() => end()}>Cancel</Button>
    {:else}
      <p role="status">{STATES[server.login ?? "unasked"]}</p>
      {#if server.login !== "needed"}
        <Button busy={task.busy} onclick={() => task.run(() => call("server.logout", { name: server.name }))}>
          Log out
        </Button>
      {/if}
      {#if server.login !== "active"}
        <Button variant={isWanted ? "primary" : "default"} icon={LogIn} onclick={logIn}>Log in</Button>
      {/if}
    {/if}
  </div>
  {#if task.error}<ErrorNotice error={task.error} />{/if}
  {#if metadataUrl}<ClientMetadata name={server.name} url={metadataUrl} />{/if}
</Section>

<style>
  .login {
    padding: 10px 12px;
  }

  p {
    flex: 1;
  }
</style>
