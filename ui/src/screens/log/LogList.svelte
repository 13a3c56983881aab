<!-- @component Follows the tail. Scrolling up holds the lines still until the reader comes back down. -->
<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import { VList, type VListHandle } from "virtua/svelte";

  import Button from "../../components/Button.svelte";
  import { dateAndTime, timeOfDay } from "../../lib/format";
  import type { LogLine } from "./log-lines";

  let { lines, label }: { lines: LogLine[]; label: string } = $props();

  const LINE_HEIGHT = 20;

  let list = $state<VListHandle>();
  let held = $state.raw<LogLine[] | null>(null);
  // The list also scrolls by itself, as it measures lines that wrap.
  let isReaderScrolling = false;
  let lastOffset = 0;

  const noteReader = () => (isReaderScrolling = true);

  function follow() {
    if (!held) list?.scrollToIndex(lines.length - 1, { align: "end" });
  }

  function onscroll(offset: number) {
    if (!list) return;
    const isAtEnd = offset + list.getViewportSize() >= list.getScrollSize() - LINE_HEIGHT / 2;
    if (isAtEnd && offset > lastOffset) held = null;
    else if (!isAtEnd && isReaderScrolling && offset < lastOffset) held ??= lines;
    lastOffset = offset;
  }

  $effect(follow);
</script>

<div
  class="frame"
  role="presentation"
  onwheel={noteReader}
  onkeydown={noteReader}
  onpointerdown={noteReader}
  onpointerleave={() => (isReaderScrolling = false)}
>
  <VList
    bind:this={list}
    data={held ?? lines}
    getKey={(line) => line.id}
    itemSize={LINE_HEIGHT}
    {onscroll}
    role="log"
    aria-label={label}
    aria-live="off"
    tabindex={0}
  >
    {#snippet children({ time, text, isRemark })}
      <div class="line mono">
        {#if time !== null}<span class="time muted" title={dateAndTime(time)}>{timeOfDay(time)}</span>{/if}
        <span class={["text", { remark: isRemark }]}>{text}</span>
      </div>
    {/snippet}
  </VList>
  {#if held}
    <div class="resume">
      <Button icon={ArrowDown} onclick={() => ([held, isReaderScrolling] = [null, false])}>
        Follow the log
      </Button>
    </div>
  {/if}
</div>

<style>
  .frame {
    position: relative;
    padding-block: 6px;
  }
  .frame :global([role="log"]) {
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
  .resume {
    position: absolute;
    right: var(--space-5);
    bottom: var(--space-3);
  }
</style>
