<!-- @component Follows the tail. Scrolling up holds the lines still until the reader comes back down. -->
<script lang="ts">
  import { Virtualizer } from "virtua/svelte";

  import { dateAndTime, timeOfDay } from "../../lib/format";
  import type { LogLine } from "./log-lines";
  import LogText from "./LogText.svelte";

  interface Props {
    lines: LogLine[];
    label: string;
    search: RegExp | null;
    isFollowing: boolean;
    onleave: () => void;
    onreturn: () => void;
  }

  let { lines, label, search, isFollowing, onleave, onreturn }: Props = $props();

  const LINE_HEIGHT = 20;
  const UPWARD_KEYS = ["ArrowUp", "PageUp", "Home"];

  let viewport = $state<HTMLElement>();
  let viewportHeight = $state(0);
  let contentHeight = $state(0);
  // A scroll alone says nothing: the list also scrolls by itself, as it measures lines that wrap.
  let isDragging = false;
  let lastTop = 0;

  function hold() {
    if (contentHeight > viewportHeight) onleave();
  }

  function onscroll({ currentTarget: { scrollTop } }: { currentTarget: HTMLElement }) {
    const isAtEnd = scrollTop + viewportHeight >= contentHeight - LINE_HEIGHT / 2;
    if (isAtEnd && scrollTop > lastTop) onreturn();
    else if (!isAtEnd && isDragging && scrollTop < lastTop) hold();
    lastTop = scrollTop;
  }

  // The list's own `scrollToIndex` keeps scrolling for a while, and would undo the reader's move.
  $effect(() => {
    if (viewport && isFollowing) viewport.scrollTop = contentHeight - viewportHeight;
  });
</script>

<svelte:window onpointerup={() => (isDragging = false)} />

<div class="frame">
  <!-- Only what takes the focus can be scrolled with the keyboard. -->
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
  <div
    class="viewport"
    role="log"
    aria-label={label}
    aria-live="off"
    tabindex="0"
    bind:this={viewport}
    bind:clientHeight={viewportHeight}
    {onscroll}
    onwheel={(event) => event.deltaY < 0 && hold()}
    onkeydown={(event) => UPWARD_KEYS.includes(event.key) && hold()}
    onpointerdown={() => (isDragging = true)}
  >
    <div bind:offsetHeight={contentHeight}>
      {#if viewport}
        <Virtualizer scrollRef={viewport} data={lines} getKey={(line) => line.id} itemSize={LINE_HEIGHT}>
          {#snippet children({ time, written, isRemark })}
            <div class="line mono">
              {#if time !== null}<span class="time muted" title={dateAndTime(time)}>
                  {timeOfDay(time)}
                </span>{/if}
              <span class={["text", { remark: isRemark }]}><LogText {written} {search} /></span>
            </div>
          {/snippet}
        </Virtualizer>
      {/if}
    </div>
  </div>
</div>

<style>
  .frame {
    padding-block: 6px;
  }
  .viewport {
    height: 100%;
    overflow-y: auto;
    overflow-anchor: none;
    outline-offset: -2px;
  }
  .line {
    display: grid;
    grid-template-columns: 8ch minmax(0, 1fr);
    gap: var(--space-3);
    min-height: 20px;
    padding: 0 var(--space-3);
    line-height: 20px;
  }
  .line:hover {
    background: var(--hover);
  }
  .time {
    white-space: nowrap;
  }
  .text {
    grid-column: 2;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .remark {
    color: var(--accent-text);
  }
</style>
