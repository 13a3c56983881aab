<!-- @component A text input with suggestions for what is typed. -->
<script lang="ts">
  import TextInput from "../../../components/TextInput.svelte";
  import { coalesce } from "../../../lib/coalesce";
  import { revealed } from "../../../lib/terminal-text";
  import type { ControlAttributes } from "./form";

  type Props = ControlAttributes & { value: string; suggest: (typed: string) => Promise<string[]> };

  let { value = $bindable(), suggest, ...attributes }: Props = $props();

  const PAUSE_MS = 150;
  const listId = $props.id();

  let suggestions = $state.raw<string[]>([]);
  let isWanted = $state(false);
  let active = $state(-1);
  const isOpen = $derived(isWanted && suggestions.some((suggestion) => suggestion !== value));

  const refresh = coalesce(PAUSE_MS, async () => {
    // A server that cannot complete this argument says so with an error.
    if (isWanted) [suggestions, active] = [await suggest(value).catch(() => []), -1];
  });

  function open() {
    isWanted = true;
    refresh();
  }

  function choose(suggestion: string) {
    [value, isWanted, suggestions] = [suggestion, false, []];
  }

  function onkeydown(event: KeyboardEvent) {
    const chosen = suggestions[active];
    if (event.key === "ArrowDown" && !isOpen) open();
    else if (event.key === "ArrowDown") active = (active + 1) % suggestions.length;
    else if (event.key === "ArrowUp" && isOpen) active = (active < 1 ? suggestions.length : active) - 1;
    else if (event.key === "Enter" && isOpen && chosen !== undefined) choose(chosen);
    else if (event.key === "Escape" && isOpen) isWanted = false;
    else return;
    event.preventDefault();
  }
</script>

<div>
  <TextInput
    {...attributes}
    role="combobox"
    aria-autocomplete="list"
    aria-expanded={isOpen}
    aria-controls={listId}
    aria-activedescendant={isOpen && active >= 0 ? `${listId}-${active}` : undefined}
    onfocus={open}
    onblur={() => (isWanted = false)}
    {onkeydown}
    bind:value={() => value, (typed) => ((value = typed), open())}
  />
  <ul id={listId} role="listbox" aria-label="Suggestions" tabindex="-1" hidden={!isOpen}>
    {#each suggestions as suggestion, index (index)}
      <li
        id="{listId}-{index}"
        class="truncate"
        role="option"
        aria-selected={index === active}
        onmousedown={(event) => (event.preventDefault(), choose(suggestion))}
        {@attach (element) => void (index === active && element.scrollIntoView({ block: "nearest" }))}
      >
        {revealed(suggestion)}
      </li>
    {/each}
  </ul>
</div>

<style>
  div {
    position: relative;
  }
  ul {
    position: absolute;
    z-index: 1;
    inset: calc(100% + 2px) 0 auto;
    max-height: 180px;
    padding: var(--space-1);
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--surface-raised);
    box-shadow: var(--shadow-floating);
    overflow-y: auto;
  }
  li {
    padding: 3px var(--space-2);
    border-radius: 4px;
    cursor: default;
  }
  li:hover,
  li[aria-selected="true"] {
    background: var(--selected);
  }
</style>
