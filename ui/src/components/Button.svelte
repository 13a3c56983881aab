<script lang="ts">
  import type { LucideIcon } from "@lucide/svelte";
  import type { Snippet } from "svelte";

  import Spinner from "./Spinner.svelte";

  interface Props {
    variant?: "default" | "primary" | "danger" | "ghost";
    icon?: LucideIcon;
    /** Names a button that shows only its icon. */
    label?: string;
    /** Makes it a link. */
    href?: string;
    type?: "button" | "submit";
    busy?: boolean;
    disabled?: boolean;
    onclick?: () => void;
    children?: Snippet;
  }

  let {
    variant = "default",
    icon: Icon,
    label,
    href,
    type = "button",
    busy,
    disabled,
    onclick,
    children,
  }: Props = $props();

  const shared = $derived({
    class: ["button", variant, { square: !children }],
    "aria-label": label,
    title: label,
  });
</script>

{#snippet content()}
  {#if busy}<Spinner />{:else if Icon}<Icon size={14} />{/if}
  {@render children?.()}
{/snippet}

{#if href}
  <a {...shared} {href}>{@render content()}</a>
{:else}
  <button {...shared} {type} {disabled} aria-busy={busy} {onclick}>{@render content()}</button>
{/if}

<style>
  .button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 6px;
    height: var(--control-height);
    padding: 0 10px;
    border: 1px solid transparent;
    border-radius: var(--radius);
    font-weight: 500;
    white-space: nowrap;
  }
  .square {
    width: var(--control-height);
    padding: 0;
  }
  .default {
    border-color: var(--border-strong);
    background-color: var(--surface-raised);
    box-shadow: var(--shadow-control);
  }
  .primary {
    background-color: var(--accent);
    color: var(--on-accent);
  }
  .danger {
    background-color: var(--danger-fill);
    color: var(--on-accent);
  }
  .ghost {
    color: var(--text-secondary);
  }
  .button:hover:not(:disabled) {
    background-image: linear-gradient(var(--selected), var(--selected));
  }
  .button:disabled {
    opacity: 0.4;
    cursor: default;
  }
</style>
