<script lang="ts">
  import Layers from "@lucide/svelte/icons/layers";

  import { call } from "../../api/client";
  import { query } from "../../api/query.svelte";
  import { Task } from "../../api/task.svelte";
  import type { BundledServer } from "../../api/types";
  import { navigate } from "../../app/router";
  import { href } from "../../app/routes";
  import Badge from "../../components/Badge.svelte";
  import Button from "../../components/Button.svelte";
  import EmptyState from "../../components/EmptyState.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import Loaded from "../../components/Loaded.svelte";
  import FirstRun from "../hosts/FirstRun.svelte";

  const bundled = query("bundled.list", () => ({}), { on: "status" });
  const adding = new Task();

  async function add({ name, definition }: BundledServer) {
    await call("server.add", { name, definition });
    navigate({ screen: "server", name });
  }
</script>

<EmptyState
  icon={Layers}
  title="No servers yet"
  text="Add an MCP server once and every host can use it, while you watch its calls, log and warnings here."
>
  <FirstRun />
  <Loaded query={bundled}>
    {#snippet children({ servers })}
      {#each servers as server (server.name)}
        <div class="card row offer">
          <div>
            <h3 class="row">{server.name} <Badge>Bundled</Badge></h3>
            <p class="muted small">{server.description}</p>
          </div>
          <Button variant="primary" busy={adding.busy} onclick={() => adding.run(() => add(server))}>
            Add {server.name}
          </Button>
        </div>
      {/each}
    {/snippet}
  </Loaded>
  <ErrorNotice error={adding.error} />
  <a class="text-link" href={href({ screen: "add" })}>Add a server of your own</a>
</EmptyState>

<style>
  .offer {
    justify-content: space-between;
    gap: var(--space-4);
    width: 100%;
    padding: var(--space-3) var(--space-4);
    text-align: left;
  }
</style>
