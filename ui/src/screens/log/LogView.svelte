<script lang="ts">
  import { stream } from "../../api/client";
  import { daemon } from "../../api/daemon.svelte";
  import type { ApiError } from "../../api/types";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import { coalesce } from "../../lib/coalesce";
  import { plural } from "../../lib/format";
  import { append, type LogLine, MOST_LINES } from "./log-lines";
  import LogList from "./LogList.svelte";

  let props: { name: string; file: string } = $props();

  const REDRAW_PAUSE_MS = 100;

  // The prop is read anew with each status. Derived, it reopens the stream only if it differs.
  const name = $derived(props.name);
  let lines = $state.raw<LogLine[]>([]);
  let error = $state.raw<ApiError | null>(null);
  let isOpen = $state(false);

  $effect(() => {
    if (daemon.link !== "up") return;
    [lines, error, isOpen] = [[], null, false];
    let waiting: string[] = [];
    const draw = coalesce(REDRAW_PAUSE_MS, async () => {
      [lines, waiting] = [append(lines, waiting), []];
    });
    return stream(
      "server.logs",
      { name, lines: MOST_LINES, follow: true },
      {
        onOpen: () => (isOpen = true),
        onItem: (item) => {
          waiting = waiting.concat(item.lines).slice(-MOST_LINES);
          draw();
        },
        onEnd: (cause) => ([error, isOpen] = [cause, false]),
      },
    );
  });
</script>

<ErrorNotice {error} />
<div class="card log">
  {#if lines.length > 0}
    <LogList {lines} label="Log of {name}" />
  {:else}
    <p class="empty muted">{isOpen ? "Nothing yet. What the server writes to stderr appears here." : ""}</p>
  {/if}
  <div class="row footer muted small">
    <span class="truncate" title={props.file}>{props.file}</span>
    <span class="numeric">{lines.length === MOST_LINES ? "Last " : ""}{plural(lines.length, "line")}</span>
  </div>
</div>

<style>
  .log {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) auto / minmax(0, 1fr);
    min-height: 120px;
    overflow: hidden;
    background: var(--surface-sunken);
  }
  .empty {
    place-self: center;
  }
  .footer {
    justify-content: space-between;
    gap: var(--space-4);
    padding: 6px var(--space-3);
    border-top: var(--line);
    background: var(--surface);
  }
</style>
