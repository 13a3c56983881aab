<script lang="ts">
  import { type Hue, toSpans } from "./spans";

  let { written, search }: { written: string; search: RegExp | null } = $props();

  const shade = (hue: Hue | null) => hue && (hue === "grey" ? "var(--text-secondary)" : `var(--ansi-${hue})`);
</script>

{#each toSpans(written, search) as { text, colour, background, styles, isFound }, index (index)}
  <svelte:element
    this={isFound ? "mark" : "span"}
    class={[styles, { tinted: background }]}
    style:--colour={shade(colour)}
    style:--tint={shade(background)}
  >
    {text}
  </svelte:element>
{/each}

<style>
  span {
    color: var(--colour, inherit);
  }
  .dim {
    color: var(--colour, var(--text-secondary));
  }
  .tinted {
    background: color-mix(in srgb, var(--tint) 14%, transparent);
  }
  .bold {
    font-weight: 700;
  }
  .italic {
    font-style: italic;
  }
  .underline {
    text-decoration: underline;
  }
  .strikethrough {
    text-decoration: line-through;
  }
  mark,
  mark:is(.dim, .tinted) {
    background: var(--found);
    color: var(--text);
  }
</style>
