<script lang="ts">
  import type { LucideIcon } from "@lucide/svelte";
  import type { Snippet } from "svelte";

  interface Props {
    icon: LucideIcon;
    title: string;
    text: string;
    children?: Snippet;
  }

  let { icon: Icon, title, text, children }: Props = $props();
</script>

<div class="empty">
  <span class="icon"><Icon size={20} strokeWidth={1.75} /></span>
  <h2>{title}</h2>
  <p class="muted">{text}</p>
  {#if children}<div class="actions">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    justify-items: center;
    gap: var(--space-1);
    width: 100%;
    max-width: 480px;
    margin: auto;
    padding: var(--space-5) var(--space-4) 48px;
    text-align: center;
  }
  .icon {
    display: flex;
    margin-bottom: var(--space-2);
    padding: 10px;
    border: var(--line);
    border-radius: 10px;
    background: var(--surface-sunken);
    color: var(--text-secondary);
  }
  h2 {
    font-size: var(--text-large);
    overflow-wrap: anywhere;
  }
  .actions {
    display: grid;
    justify-items: center;
    gap: var(--space-4);
    width: 100%;
    margin-top: var(--space-4);
  }
</style>
