<!-- @component A choice in a toolbar. The empty value filters nothing. -->
<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";

  interface Props {
    label: string;
    options: [value: string, text: string][];
    value: string;
  }

  let { label, options, value = $bindable() }: Props = $props();
</script>

<div class="row">
  <select aria-label={label} class={{ chosen: value !== "" }} bind:value>
    <option value="">Any {label.toLowerCase()}</option>
    {#each options as [option, text] (option)}<option value={option}>{text}</option>{/each}
  </select>
  <span class="row muted"><ChevronDown size={14} /></span>
</div>

<style>
  div {
    position: relative;
    flex: 1 1 0;
    min-width: 0;
  }
  select {
    padding-right: 22px;
    color: var(--text-secondary);
    font-size: var(--text-small);
    text-overflow: ellipsis;
  }
  .chosen {
    border-color: var(--accent);
    color: var(--text);
  }
  span {
    position: absolute;
    right: 6px;
    pointer-events: none;
  }
</style>
