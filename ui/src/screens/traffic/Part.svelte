<!-- @component One titled part of a call. With a payload, it shows that as a tree. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  import type { Payload } from "../../api/types";
  import Badge from "../../components/Badge.svelte";
  import CopyButton from "../../components/CopyButton.svelte";
  import JsonTree from "../../components/JsonTree.svelte";
  import { bytes } from "../../lib/format";

  interface Props {
    title: string;
    note?: string;
    payload?: Payload;
    children?: Snippet;
  }

  let { title, note, payload, children }: Props = $props();
</script>

<section aria-label={title}>
  <div class="row head">
    <h3>{title}</h3>
    <span class="muted small">{payload ? bytes(payload.bytes) : note}</span>
    {#if payload?.is_redacted}<Badge>Redacted</Badge>{/if}
    {#if payload?.is_cut}<Badge tone="warning">Cut</Badge>{/if}
    {#if payload}<div class="copy"><CopyButton text={payload.text} /></div>{/if}
  </div>
  {#if payload}<JsonTree json={payload.text} />{/if}
  {@render children?.()}
</section>

<style>
  section {
    padding: var(--space-2) var(--space-3) var(--space-3);
    border-top: var(--line);
  }
  .head {
    flex-wrap: wrap;
    row-gap: 0;
    min-height: var(--control-height);
  }
  .copy {
    --control-height: 24px;
    margin-left: auto;
    font-size: var(--text-small);
  }
</style>
