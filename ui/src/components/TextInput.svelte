<!-- @component An input for exact text, which the system must not correct or remember. -->
<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";

  let {
    value = $bindable(),
    mono,
    ...attributes
  }: HTMLInputAttributes & { value: string; mono?: boolean } = $props();
</script>

<input
  class={{ mono }}
  autocomplete="off"
  autocapitalize="off"
  autocorrect="off"
  spellcheck="false"
  {...attributes}
  bind:value
/>
