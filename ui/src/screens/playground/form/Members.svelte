<!-- @component The fields of an object. -->
<script lang="ts">
  import { type JsonNode, member, withMember } from "../../../lib/json-tree";
  import { revealed } from "../../../lib/terminal-text";
  import type { Form } from "./form";
  import SchemaField from "./SchemaField.svelte";

  interface Props {
    form: Form;
    path: string[];
    properties: [string, unknown][];
    required: string[];
    value?: JsonNode;
    onchange: (value: JsonNode) => void;
  }

  let { form, path, properties, required, value, onchange }: Props = $props();

  const others = $derived(
    (value?.children ?? []).map(({ key }) => key).filter((key) => !properties.some(([name]) => name === key)),
  );
</script>

{#each properties as [name, schema] (name)}
  <SchemaField
    {form}
    {name}
    {schema}
    path={[...path, name]}
    isRequired={required.includes(name)}
    value={member(value, name)}
    onchange={(changed) => onchange(withMember(value, name, changed))}
  />
{/each}
{#if others.length > 0}
  <p class="muted small">Also sent, from the JSON: <code>{revealed(others.join(", "))}</code></p>
{/if}
