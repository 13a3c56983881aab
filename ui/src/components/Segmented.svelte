<!-- @component One choice among a few, as radio buttons. -->
<script lang="ts" generics="T extends string">
  let {
    label,
    options,
    value = $bindable(),
  }: { label: string; options: Record<T, string>; value: T } = $props();

  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each Object.entries(options) as [option, text] (option)}
    <label>
      <input class="visually-hidden" type="radio" {name} value={option} bind:group={value} />{text}
    </label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    width: fit-content;
    height: var(--control-height);
    padding: 2px;
    border-radius: 7px;
    background: var(--selected);
  }
  label {
    position: relative;
    display: flex;
    align-items: center;
    padding: 0 10px;
    border-radius: 5px;
    color: var(--text-secondary);
    font-size: var(--text-small);
    font-weight: 500;
    white-space: nowrap;
    cursor: pointer;
  }
  label:has(:checked) {
    background: var(--surface-chosen);
    box-shadow: var(--shadow-control);
    color: var(--text);
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
  }
</style>
