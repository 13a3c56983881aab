<!-- @component Follows new calls, but holds still while the user has paused, scrolled down or opened one. -->
<script lang="ts">
  import ArrowLeftRight from "@lucide/svelte/icons/arrow-left-right";
  import Pause from "@lucide/svelte/icons/pause";
  import Play from "@lucide/svelte/icons/play";
  import { untrack } from "svelte";

  import { daemon } from "../../api/daemon.svelte";
  import Button from "../../components/Button.svelte";
  import EmptyState from "../../components/EmptyState.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import Loading from "../../components/Loading.svelte";
  import TextInput from "../../components/TextInput.svelte";
  import { coalesce } from "../../lib/coalesce";
  import { plural } from "../../lib/format";
  import CallList from "./CallList.svelte";
  import CallPanel from "./CallPanel.svelte";
  import { type Choices, NO_CHOICES, toFilter } from "./choices";
  import { Feed } from "./feed.svelte";
  import Filters from "./Filters.svelte";
  import Keeping from "./Keeping.svelte";

  interface Props {
    /** With null, the calls of all `servers`. */
    server: string | null;
    servers?: string[];
    initial?: Partial<Choices>;
  }

  let props: Props = $props();

  const REFRESH_PAUSE_MS = 250;

  // The prop is read anew with each status. Derived, it starts a new feed only if it differs.
  const server = $derived(props.server);
  let choices = $state({ ...NO_CHOICES, ...untrack(() => props.initial) });
  let isPaused = $state(false);
  let isAtTop = $state(true);
  let selected = $state<number | null>(null);
  let timesCleared = $state(0);
  let list = $state<CallList>();

  const feed = $derived(new Feed(toFilter({ ...choices, server: server ?? choices.server })));
  const isHeld = $derived(isPaused || !isAtTop || selected !== null);
  const isFiltered = $derived(Object.values(choices).some(Boolean));

  $effect(() => {
    const [current, lifetime] = [feed, new AbortController()];
    const refresh = coalesce(REFRESH_PAUSE_MS, () => (isHeld ? current.lookForNewer() : current.readNewer()));
    isAtTop = true;
    untrack(refresh);
    daemon.onChange("metrics", refresh, lifetime.signal);
    return () => {
      lifetime.abort();
      current.close();
    };
  });

  $effect(() => {
    if (!isHeld && feed.hasNewer) void feed.readNewer();
  });

  function showNewest() {
    list?.toTop();
    void feed.readNewer();
  }

  function showReplay(id: number) {
    selected = id;
    showNewest();
    list?.focus();
  }

  function close() {
    selected = null;
    list?.focus();
  }

  function showOlder() {
    [isPaused, isAtTop] = [true, true];
    void feed.skipToOlder();
  }
</script>

<div class="row toolbar">
  <div class="row search">
    <Button
      icon={isPaused ? Play : Pause}
      label={isPaused ? "Resume" : "Pause"}
      onclick={() => (isPaused = !isPaused)}
    />
    <TextInput
      aria-label="Search"
      placeholder="Search names, trace ids and payloads"
      bind:value={choices.search}
    />
  </div>
  <Filters bind:choices servers={server === null ? (props.servers ?? []) : null} calls={feed.calls} />
</div>
<ErrorNotice error={feed.error} />
<div class="card traffic">
  <div class={["panes", { split: selected !== null }]}>
    {#if feed.calls.length > 0}
      <CallList
        bind:this={list}
        calls={feed.calls}
        showsServer={server === null}
        bind:selected
        onscrolled={(atTop) => (isAtTop = atTop)}
        onnearend={() => feed.readOlder()}
      />
    {:else}
      <div class="empty">
        {#if !feed.isAtEnd}
          {#if !feed.error}<Loading />{/if}
        {:else if isFiltered}
          <EmptyState icon={ArrowLeftRight} title="No call matches" text="New calls that match appear here.">
            <Button onclick={() => (choices = { ...NO_CHOICES })}>Show all calls</Button>
          </EmptyState>
        {:else}
          <EmptyState
            icon={ArrowLeftRight}
            title="No calls yet"
            text="Each request of a host appears here when it has ended, with its answer."
          />
        {/if}
      </div>
    {/if}
    {#if selected !== null}
      {#key `${selected} ${timesCleared}`}
        <CallPanel id={selected} onreplayed={showReplay} onclose={close} />
      {/key}
    {/if}
  </div>
  <div class="row footer muted small">
    <span role="status">{isPaused ? "Paused" : isHeld ? "Held" : "Live"}</span>
    {#if feed.calls.length > 0}
      <span class="numeric">{plural(feed.calls.length, "call")}{feed.isAtEnd ? "" : " so far"}</span>
    {/if}
    {#if isHeld && feed.hasNewer}<button class="text-link" onclick={showNewest}>Show newer</button>{/if}
    {#if feed.isFull && !feed.isAtEnd}<button class="text-link" onclick={showOlder}>Show older</button>{/if}
    <Keeping {server} onchange={() => timesCleared++} />
  </div>
</div>

<style>
  .toolbar {
    flex-wrap: wrap;
    margin-top: calc(var(--space-4) - var(--space-5));
    margin-bottom: calc(var(--space-3) - var(--space-5));
  }
  .search {
    --control-height: 30px;
    flex: 1 1 280px;
  }
  .traffic {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) auto / minmax(0, 1fr);
    min-height: 200px;
    overflow: hidden;
  }
  .panes {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
  }
  .split {
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr);
  }
  .empty {
    display: grid;
    place-items: center;
    overflow: auto;
  }
  .footer {
    gap: var(--space-3);
    padding: 6px var(--space-3);
    border-top: var(--line);
    white-space: nowrap;
  }
  [role="status"] {
    color: var(--text-secondary);
    font-weight: 500;
  }
</style>
