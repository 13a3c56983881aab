<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import type { HTMLSelectAttributes } from "svelte/elements";

  import { revealed } from "../../lib/terminal-text";

  type Props = HTMLSelectAttributes & { options: [value: string, text: string][]; value: string };

  let { options, value = $bindable(), ...attributes }: Props = $props();
</script>

<div class="row">
  <select {...attributes} class={{ muted: value === "" }} bind:value>
    {#each options as [option, text], index (index)}<option value={option}>{revealed(text)}</option>{/each}
  </select>
  <span class="row muted"><ChevronDown size={14} /></span>
</div>

<style>
  div {
    position: relative;
    min-width: 0;
  }
  select {
    padding-right: 26px;
    text-overflow: ellipsis;
  }
  span {
    position: absolute;
    right: var(--space-2);
    pointer-events: none;
  }
</style>
