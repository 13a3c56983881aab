<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import ChartColumn from "@lucide/svelte/icons/chart-column";
  import ClipboardCheck from "@lucide/svelte/icons/clipboard-check";
  import Grid from "@lucide/svelte/icons/grid-2x2-check";
  import KeyRound from "@lucide/svelte/icons/key-round";
  import Layers from "@lucide/svelte/icons/layers";
  import Plus from "@lucide/svelte/icons/plus";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";

  import logo from "../../../src-tauri/icons/icon.svg";
  import { daemon } from "../api/daemon.svelte";
  import type { ServerStatus } from "../api/types";
  import Button from "../components/Button.svelte";
  import StateDot from "../components/StateDot.svelte";
  import { STATE_LABELS } from "../lib/server-labels";
  import { currentRoute } from "./router";
  import { href, isReview } from "./routes";

  let { servers }: { servers: ServerStatus[] } = $props();

  const route = $derived(currentRoute());
  const warningCount = $derived(servers.reduce((sum, server) => sum + server.warning_count, 0));
  const sections = $derived([
    { screen: "servers", label: "Servers", icon: Layers, count: servers.length },
    { screen: "hosts", label: "Hosts", icon: AppWindow, count: 0 },
    { screen: "metrics", label: "Metrics", icon: ChartColumn, count: 0 },
    { screen: "warnings", label: "Warnings", icon: TriangleAlert, count: warningCount },
    { screen: "audit", label: "Audit", icon: ClipboardCheck, count: 0 },
    { screen: "support", label: "Support matrix", icon: Grid, count: 0 },
    { screen: "secrets", label: "Secrets", icon: KeyRound, count: 0 },
  ] as const);

  const LINKS = {
    connecting: { state: "starting", label: "Connecting…" },
    up: { state: "running", label: "Daemon running" },
    down: { state: "stopped", label: "Daemon down" },
  } as const;
</script>

<aside>
  <p class="brand"><img src={logo} alt="" width="20" height="20" />mcpdeck</p>
  <nav aria-label="Sections">
    {#each sections as section (section.screen)}
      <a
        href={href({ screen: section.screen })}
        aria-current={(isReview(route) ? "hosts" : route.screen) === section.screen ? "page" : undefined}
      >
        <section.icon size={15} />
        <span class="truncate">{section.label}</span>
        {#if section.count > 0}<span class="count">{section.count}</span>{/if}
      </a>
    {/each}
  </nav>
  {#if servers.length > 0}
    <div class="group">
      <span id="your-servers">Your servers</span>
      <Button variant="ghost" icon={Plus} label="Add a server" href={href({ screen: "add" })} />
    </div>
    <nav class="servers" aria-labelledby="your-servers">
      {#each servers as { name, state } (name)}
        <a
          href={href({ screen: "server", name })}
          aria-current={"name" in route && route.name === name ? "page" : undefined}
        >
          <StateDot {state} label={STATE_LABELS[state]} />
          <span class="truncate">{name}</span>
        </a>
      {/each}
    </nav>
  {/if}
  <p class="link" role="status"><StateDot state={LINKS[daemon.link].state} />{LINKS[daemon.link].label}</p>
</aside>

<style>
  aside {
    display: flex;
    flex-direction: column;
    padding: 0 var(--space-2);
  }
  .brand,
  .link,
  .group,
  a {
    display: flex;
    flex: none;
    align-items: center;
    gap: var(--space-2);
    padding: 0 var(--space-2);
  }
  .brand {
    height: var(--header-height);
    padding-left: 6px;
    font-size: var(--text-large);
    font-weight: 600;
  }
  nav {
    display: flex;
    flex-direction: column;
    gap: 1px;
  }
  .servers {
    overflow-y: auto;
  }
  a {
    height: var(--control-height);
    border-radius: var(--radius);
    color: var(--text-secondary);
    font-weight: 500;
    outline-offset: -2px;
  }
  a:hover {
    background: var(--hover);
  }
  a[aria-current] {
    background: var(--selected);
    color: var(--text);
  }
  .count {
    margin-left: auto;
    font-variant-numeric: tabular-nums;
  }
  .group {
    justify-content: space-between;
    margin-top: var(--space-4);
    padding-right: 0;
    font-weight: 500;
  }
  .link {
    height: 40px;
    margin-top: auto;
  }
  .count,
  .group,
  .link {
    color: var(--text-muted);
    font-size: var(--text-small);
  }
</style>
