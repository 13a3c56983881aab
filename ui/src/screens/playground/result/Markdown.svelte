<script lang="ts">
  import { lexer } from "marked";

  import LongText from "./LongText.svelte";
  import MarkdownTokens from "./MarkdownTokens.svelte";

  let { text }: { text: string } = $props();

  const LONGEST = 100_000;
  const FRONT_MATTER = /^---\r?\n(.*?)\r?\n---\r?\n/s;

  const tokens = $derived.by(() => {
    try {
      return text.length > LONGEST ? undefined : lexer(text.replace(FRONT_MATTER, "````\n$1\n````\n"));
    } catch {
      return undefined;
    }
  });
</script>

{#if tokens}<div class="markdown"><MarkdownTokens {tokens} /></div>{:else}<LongText {text} />{/if}

<style>
  .markdown {
    overflow-wrap: anywhere;
  }
  .markdown :global {
    :is(p, pre, ul, ol, blockquote, hr, .card, [role="heading"]):not(:first-child) {
      margin-top: var(--space-2);
    }
    [role="heading"] {
      font-weight: 600;
    }
    .major {
      font-size: var(--text-large);
    }
    ul,
    ol {
      padding-left: 22px;
    }
    ul {
      list-style: disc;
    }
    blockquote {
      padding-left: var(--space-3);
      border-left: 2px solid var(--border-strong);
      color: var(--text-secondary);
    }
    code,
    pre {
      padding: 1px 3px;
      border-radius: 4px;
      background: var(--selected);
    }
    pre {
      padding: var(--space-2);
    }
    hr {
      border: 0;
      border-top: var(--line);
    }
    button {
      text-align: left;
    }
  }
</style>
