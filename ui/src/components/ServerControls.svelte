<script lang="ts">
  import CircleStop from "@lucide/svelte/icons/circle-stop";
  import Play from "@lucide/svelte/icons/play";
  import RotateCw from "@lucide/svelte/icons/rotate-cw";

  import { call } from "../api/client";
  import { toApiError } from "../api/errors";
  import type { ServerStatus, State } from "../api/types";
  import { toasts } from "../app/toasts.svelte";
  import { isFailing } from "../lib/server-labels";
  import Button from "./Button.svelte";

  interface Props {
    server: ServerStatus;
    /** Icons only, for a row of a list. */
    compact?: boolean;
  }

  let { server, compact }: Props = $props();

  const UP_OR_DISABLED: State[] = ["starting", "running", "disabled"];
  const HELD_DOWN: State[] = ["stopped", "disabled"];
  const CONTROLS = [
    { method: "server.start", label: "Start", icon: Play, unavailable: UP_OR_DISABLED },
    { method: "server.stop", label: "Stop", icon: CircleStop, unavailable: HELD_DOWN },
    { method: "server.restart", label: "Restart", icon: RotateCw, unavailable: HELD_DOWN },
  ] as const;

  async function run(method: (typeof CONTROLS)[number]["method"]) {
    const { name } = server;
    try {
      await call(method, { name });
    } catch (thrown) {
      if (!(await statusExplains(name))) toasts.show(toApiError(thrown));
    }
  }

  /** A start that failed, or that the user stopped, already shows as the server's state. */
  async function statusExplains(name: string): Promise<boolean> {
    const status = await call("status", {}).catch(() => undefined);
    const latest = status?.servers.find((server) => server.name === name);
    return latest !== undefined && (isFailing(latest) || latest.state === "stopped");
  }
</script>

{#each CONTROLS as { method, label, icon, unavailable } (method)}
  {const control = $derived({
    icon,
    disabled: unavailable.includes(server.state),
    onclick: () => run(method),
  })}
  {#if compact}
    <Button {...control} variant="ghost" label="{label} {server.name}" />
  {:else}
    <Button {...control}>{label}</Button>
  {/if}
{/each}
