<script lang="ts" generics="T extends string">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";

  import Field from "./Field.svelte";

  interface Props {
    label: string;
    hint?: string;
    options: Record<T, string>;
    value: T;
  }

  let { label, hint, options, value = $bindable() }: Props = $props();
</script>

<Field {label} {hint}>
  {#snippet children(control)}
    <div class="row">
      <select {...control} bind:value>
        {#each Object.entries(options) as [option, text] (option)}
          <option value={option}>{text}</option>
        {/each}
      </select>
      <span class="row muted"><ChevronDown size={14} /></span>
    </div>
  {/snippet}
</Field>

<style>
  div {
    position: relative;
  }
  span {
    position: absolute;
    right: var(--space-2);
    pointer-events: none;
  }
</style>
