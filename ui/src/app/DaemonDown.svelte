<script lang="ts">
  import Play from "@lucide/svelte/icons/play";
  import Unplug from "@lucide/svelte/icons/unplug";

  import { startDaemon } from "../api/client";
  import { daemon } from "../api/daemon.svelte";
  import { Task } from "../api/task.svelte";
  import Button from "../components/Button.svelte";
  import EmptyState from "../components/EmptyState.svelte";
  import ErrorNotice from "../components/ErrorNotice.svelte";

  const starting = new Task();
  // An `unreachable` error would only repeat the title.
  const cause = $derived(starting.error ?? (daemon.error?.code === "unreachable" ? null : daemon.error));

  async function start() {
    await startDaemon();
    daemon.reconnectNow();
  }
</script>

<EmptyState
  icon={Unplug}
  title="The daemon is not running"
  text="Its servers are down too. The next request from a host starts it again, and this window then reconnects."
>
  <ErrorNotice error={cause} />
  <Button variant="primary" icon={Play} busy={starting.busy} onclick={() => starting.run(start)}>
    Start the daemon
  </Button>
</EmptyState>
