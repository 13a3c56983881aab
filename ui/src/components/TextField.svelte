<script lang="ts">
  import type { ComponentProps } from "svelte";

  import Field from "./Field.svelte";
  import TextInput from "./TextInput.svelte";

  type Props = ComponentProps<typeof TextInput> & { label: string; hint?: string };

  let { label, hint, value = $bindable(), ...input }: Props = $props();
</script>

<Field {label} {hint}>
  {#snippet children(control)}
    <TextInput {...control} {...input} bind:value />
  {/snippet}
</Field>
