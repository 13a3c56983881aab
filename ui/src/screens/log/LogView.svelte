<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import FileText from "@lucide/svelte/icons/file-text";
  import Pause from "@lucide/svelte/icons/pause";

  import { openLogFile, stream } from "../../api/client";
  import { daemon } from "../../api/daemon.svelte";
  import { Task } from "../../api/task.svelte";
  import type { ApiError } from "../../api/types";
  import Button from "../../components/Button.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import TextInput from "../../components/TextInput.svelte";
  import { coalesce } from "../../lib/coalesce";
  import { plural } from "../../lib/format";
  import { append, type LogLine, MOST_LINES } from "./log-lines";
  import LogList from "./LogList.svelte";
  import { searchFor } from "./spans";

  let props: { name: string; file: string } = $props();

  const REDRAW_PAUSE_MS = 100;

  // The prop is read anew with each status. Derived, it reopens the stream only if it differs.
  const name = $derived(props.name);
  let lines = $state.raw<LogLine[]>([]);
  let error = $state.raw<ApiError | null>(null);
  let isOpen = $state(false);
  /** The lines as they were at the pause. */
  let held = $state.raw<LogLine[] | null>(null);
  let query = $state("");
  const opening = new Task();

  const search = $derived(searchFor(query));
  const all = $derived(held ?? lines);
  const shown = $derived(search ? all.filter(({ text }) => text.search(search) >= 0) : all);
  const missed = $derived((lines.at(-1)?.id ?? 0) - (all.at(-1)?.id ?? 0));
  const summary = $derived.by(() => {
    const last = all.length === MOST_LINES;
    const count = plural(all.length, "line");
    if (search) return `${plural(shown.length, "matching line")} of ${last ? "the last " : ""}${count}`;
    return last ? `Last ${count}` : count;
  });

  const pause = () => (held ??= lines);
  const follow = () => (held = null);

  $effect(() => {
    if (daemon.link !== "up") return;
    [lines, held, error, isOpen] = [[], null, null, false];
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

<ErrorNotice error={error ?? opening.error} />
<div class="card log">
  <div class="row toolbar">
    <div class="search">
      <TextInput
        aria-label="Search the log"
        placeholder="Search"
        onkeydown={({ key }) => key === "Escape" && (query = "")}
        bind:value={query}
      />
    </div>
    {#if held}
      <span class="muted small numeric truncate">
        Paused{missed > 0 ? ` · ${plural(missed, "new line")}` : ""}
      </span>
    {/if}
    <Button icon={held ? ArrowDown : Pause} onclick={held ? follow : pause}>
      {held ? "Follow" : "Pause"}
    </Button>
    <Button icon={FileText} busy={opening.busy} onclick={() => opening.run(() => openLogFile(name))}>
      Open file
    </Button>
  </div>
  {#if shown.length > 0}
    <!-- Heights that were measured for other lines would misplace these. -->
    {#key query}
      <LogList
        lines={shown}
        label="Log of {name}"
        {search}
        isFollowing={!held}
        onleave={pause}
        onreturn={follow}
      />
    {/key}
  {:else if all.length > 0}
    <p class="empty muted">No line matches. Older lines are in the file.</p>
  {:else}
    <p class="empty muted">{isOpen ? "Nothing yet. What the server writes to stderr appears here." : ""}</p>
  {/if}
  <div class="row footer muted small">
    <span class="truncate" title={props.file}>{props.file}</span>
    <span class="numeric">{summary}</span>
  </div>
</div>

<style>
  .log {
    display: grid;
    flex: 1;
    grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr);
    min-height: 160px;
    overflow: hidden;
    background: var(--surface-sunken);
  }
  .toolbar {
    padding: 6px;
    border-bottom: var(--line);
    background: var(--surface);
  }
  .search {
    flex: 0 1 280px;
    margin-right: auto;
  }
  .numeric {
    white-space: nowrap;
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
