<!-- @component Whether a skill's file is the one that its entry lists. A host refuses one that is not. -->
<script lang="ts">
  import Badge from "../../../components/Badge.svelte";
  import type { Entry } from "../entries";
  import { fields, type Fields, items, words } from "../loose";
  import { bytesOf } from "./base64";

  let { skill, file }: { skill: Entry; file: Fields } = $props();

  const listed = $derived(
    items(skill.definition.resources)
      .map(fields)
      .find(({ uri }) => uri === file.uri),
  );

  async function matches({ text, blob }: Fields, { digest, size }: Fields) {
    const bytes = typeof text === "string" ? new TextEncoder().encode(text) : bytesOf(words(blob));
    const hash = bytes ? [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))] : [];
    return (
      bytes?.length === size &&
      digest === `sha256:${hash.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`
    );
  }
</script>

{#if listed}
  {#await matches(file, listed) then isSame}
    <Badge tone={isSame ? "success" : "danger"}>{isSame ? "Digest matches" : "Digest differs"}</Badge>
  {/await}
{/if}
