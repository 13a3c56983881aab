<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Snippet } from "svelte";

  import Prose from "./Prose.svelte";

  interface Props {
    tone: "danger" | "warning";
    title: string;
    /** Spans the window instead of standing in a box. */
    banner?: boolean;
    action?: Snippet;
    children?: Snippet;
  }

  let { tone, title, banner, action, children }: Props = $props();

  const Icon = $derived(tone === "danger" ? CircleAlert : TriangleAlert);
</script>

<div class={["notice", tone, { banner }]} role="alert">
  <span class="icon"><Icon size={15} /></span>
  <div class="body">
    <p class="title"><Prose text={title} /></p>
    {@render children?.()}
  </div>
  {@render action?.()}
</div>

<style>
  .notice {
    --edge: 1px solid color-mix(in srgb, var(--tone) 24%, var(--surface));
    display: flex;
    gap: 10px;
    padding: 10px var(--space-3);
    border: var(--edge);
    border-radius: var(--radius-large);
    text-align: left;
  }
  .danger {
    --tone: var(--danger);
    background: var(--danger-soft);
  }
  .warning {
    --tone: var(--warning);
    background: var(--warning-soft);
  }
  .banner {
    padding-inline: var(--space-5);
    border-width: 0 0 1px;
    border-radius: 0;
  }
  .icon {
    display: flex;
    padding-top: 2px;
    color: var(--tone);
  }
  .body {
    display: grid;
    flex: 1;
    align-content: start;
    gap: 2px;
    color: var(--text-secondary);
    overflow-wrap: anywhere;
  }
  .title {
    color: var(--text);
    font-weight: 500;
  }
</style>
