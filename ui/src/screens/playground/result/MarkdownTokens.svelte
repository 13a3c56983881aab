<!-- @component Markdown as elements of our own making. HTML in it stays text, and an image stays a link. -->
<script lang="ts">
  import type { MarkedToken, Token } from "marked";

  import { revealed } from "../../../lib/terminal-text";
  import { links } from "../links.svelte";
  import { webAddress } from "../web-address";
  import MarkdownTokens from "./MarkdownTokens.svelte";

  let { tokens, depth = 0 }: { tokens: Token[]; depth?: number } = $props();

  const DEEPEST = 24;
  const WRAPPERS = { paragraph: "p", blockquote: "blockquote", strong: "strong", em: "em", del: "del" };

  const decoded = (text: string) =>
    text.replace(
      /&#?\w+;/g,
      (entity) => new DOMParser().parseFromString(entity, "text/html").body.textContent,
    );
</script>

{#snippet inner(tokens: Token[])}<MarkdownTokens {tokens} depth={depth + 1} />{/snippet}

{#each tokens as MarkedToken[] as token, index (index)}
  {#if depth > DEEPEST}
    {revealed(token.raw)}
  {:else if token.type === "paragraph" || token.type === "blockquote" || token.type === "strong" || token.type === "em" || token.type === "del"}
    <svelte:element this={WRAPPERS[token.type]}>{@render inner(token.tokens)}</svelte:element>
  {:else if token.type === "heading"}
    <div role="heading" aria-level={Math.min(6, token.depth + 3)} class={{ major: token.depth < 3 }}>
      {@render inner(token.tokens)}
    </div>
  {:else if token.type === "list"}
    <svelte:element this={token.ordered ? "ol" : "ul"} start={token.start || undefined}>
      {#each token.items as item, index (index)}<li>{@render inner(item.tokens)}</li>{/each}
    </svelte:element>
  {:else if token.type === "table"}
    <div class="card">
      <table>
        <thead>
          <tr>
            {#each token.header as cell, index (index)}<th>{@render inner(cell.tokens)}</th>{/each}
          </tr>
        </thead>
        <tbody>
          {#each token.rows as row, index (index)}
            <tr>
              {#each row as cell, index (index)}<td>{@render inner(cell.tokens)}</td>{/each}
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
  {:else if (token.type === "link" || token.type === "image") && webAddress(token.href)}
    <button
      type="button"
      class="text-link"
      title={webAddress(token.href)}
      onclick={() => links.offer(token.href)}
    >
      {#if token.type === "image"}Image: {revealed(token.text)}{:else}{@render inner(token.tokens)}{/if}
    </button>
  {:else if token.type === "code" || (token.type === "html" && token.block)}
    <pre>{revealed(token.text.trimEnd())}</pre>
  {:else if token.type === "codespan"}
    <code>{revealed(token.text)}</code>
  {:else if token.type === "text" && token.tokens}
    {@render inner(token.tokens)}
  {:else if token.type === "text" || token.type === "escape"}
    {revealed(decoded(token.text))}
  {:else if token.type === "br"}
    <br />
  {:else if token.type === "hr"}
    <hr />
  {:else if token.type !== "space" && token.type !== "def"}
    {revealed(token.raw)}
  {/if}
{/each}
