<!-- @component Base64 from a server: an image, audio, text, or only its size. -->
<script lang="ts">
  import { bytes } from "../../../lib/format";
  import { revealed } from "../../../lib/terminal-text";
  import { bytesOf } from "./base64";
  import LongText from "./LongText.svelte";

  let { data, mimeType }: { data: string; mimeType: string } = $props();

  const content = $derived(bytesOf(data));
  const [type = "", family] = $derived(/^(image|audio|text)\/[\w.+-]+/.exec(mimeType.toLowerCase()) ?? []);
  let isBroken = $state(false);

  function play(audio: HTMLAudioElement) {
    const url = URL.createObjectURL(new Blob(content ? [content] : [], { type }));
    audio.src = url;
    return () => URL.revokeObjectURL(url);
  }
</script>

<figure>
  {#if content && !isBroken}
    {#if family === "image"}
      <img src="data:{type};base64,{data}" alt="From the server" onerror={() => (isBroken = true)} />
    {:else if family === "audio"}
      <audio controls preload="metadata" onerror={() => (isBroken = true)} {@attach play}></audio>
    {:else if family === "text"}
      <LongText text={new TextDecoder().decode(content)} />
    {/if}
  {/if}
  <figcaption class="muted small">
    {revealed(mimeType) || "No MIME type"}, {content ? bytes(content.length) : "not valid base64"}{isBroken
      ? "; it cannot be decoded"
      : ""}
  </figcaption>
</figure>

<style>
  img,
  audio {
    display: block;
    max-width: 100%;
    margin-bottom: var(--space-1);
  }
  img {
    max-height: 420px;
    border-radius: 4px;
  }
</style>
