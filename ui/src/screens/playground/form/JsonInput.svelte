<!-- @component Any value, written as JSON. What is not JSON counts as a string. -->
<script lang="ts">
  import { type JsonNode, parseTree, spell, string } from "../../../lib/json-tree";
  import type { ControlAttributes } from "./form";
  import TextArea from "../../../components/TextArea.svelte";

  type Props = ControlAttributes & { value?: JsonNode; onchange: (value?: JsonNode) => void };

  let { value, onchange, ...attributes }: Props = $props();

  let typed = $state("");

  const read = (text: string) => (text.trim() === "" ? undefined : (parseTree(text) ?? string(text)));
  const spelled = (node?: JsonNode) => (node ? spell(node) : "");
  // The user's own spelling stays for as long as it means the value.
  const shown = $derived(spelled(read(typed)) === spelled(value) ? typed : spelled(value));
</script>

<TextArea {...attributes} mono bind:value={() => shown, (text) => onchange(read((typed = text)))} />
