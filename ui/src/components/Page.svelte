<!-- @component The frame of a screen: a fixed header over a body that scrolls. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    title: string;
    badge?: Snippet;
    actions?: Snippet;
    tabs?: Snippet;
    children: Snippet;
  }

  let { title, badge, actions, tabs, children }: Props = $props();

  /** So that a screen reader names the new screen, and Tab goes on from its top. */
  function takeFocus(heading: HTMLElement) {
    if (!heading.closest("main")?.contains(document.activeElement)) heading.focus();
  }
</script>

<header>
  <div class="row bar">
    <h1 class="truncate" tabindex="-1" {@attach takeFocus}>{title}</h1>
    {@render badge?.()}
    <div class="row actions">{@render actions?.()}</div>
  </div>
  {@render tabs?.()}
</header>
<!-- A screen with nothing else to focus must still scroll by keyboard. -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="body" role="region" aria-label={title} tabindex="0">{@render children()}</div>

<style>
  header {
    padding: 0 var(--space-5);
    border-bottom: var(--line);
  }
  .bar {
    gap: var(--space-3);
    height: var(--header-height);
  }
  h1 {
    outline: none;
    font-size: var(--text-large);
  }
  .actions {
    margin-left: auto;
  }
  .body {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: var(--space-5);
    min-height: 0;
    padding: var(--space-5);
    overflow-y: auto;
    outline-offset: -2px;
  }
  .body > :global(*) {
    flex-shrink: 0;
  }
</style>
