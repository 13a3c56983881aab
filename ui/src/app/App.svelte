<script lang="ts">
  import { daemon } from "../api/daemon.svelte";
  import { query } from "../api/query.svelte";
  import Loaded from "../components/Loaded.svelte";
  import Loading from "../components/Loading.svelte";
  import ReviewBar from "../screens/policy/ReviewBar.svelte";
  import Banners from "./Banners.svelte";
  import DaemonDown from "./DaemonDown.svelte";
  import Palette from "./palette/Palette.svelte";
  import { isPaletteShortcut } from "./palette/shortcut";
  import Screen from "./Screen.svelte";
  import Sidebar from "./Sidebar.svelte";
  import Toasts from "./Toasts.svelte";

  const status = query("status", () => ({}), { on: "status" });
  const isUp = $derived(daemon.link === "up");
  const servers = $derived((isUp && status.value?.servers) || []);
  let showsPalette = $state(false);

  function onkeydown(event: KeyboardEvent) {
    // Another dialog asks a question, which the palette must not take the user away from.
    if (isUp && isPaletteShortcut(event) && (showsPalette || !document.querySelector("dialog[open]"))) {
      event.preventDefault();
      showsPalette = !showsPalette;
    }
  }
</script>

<svelte:window {onkeydown} />

<div class="app">
  <Sidebar {servers} onsearch={isUp ? () => (showsPalette = true) : undefined} />
  <main>
    {#if daemon.link === "down"}
      <DaemonDown />
    {:else if !isUp}
      <Loading label="Connecting to the daemon…" />
    {/if}
    <!-- Hidden rather than removed, so that a half-filled form outlives a restart of the daemon. -->
    <div class="connected" hidden={!isUp}>
      <Loaded query={status}>
        {#snippet children(status)}
          <Banners {status} />
          <ReviewBar />
          <Screen {status} />
        {/snippet}
      </Loaded>
    </div>
  </main>
</div>
{#if showsPalette}
  <Palette {servers} onclose={() => (showsPalette = false)} />
{/if}
<Toasts />

<style>
  .app {
    display: grid;
    grid-template: 100vh / var(--sidebar-width) minmax(0, 1fr);
  }
  main,
  .connected {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  main {
    border-left: var(--line);
    background: var(--surface);
  }
</style>
