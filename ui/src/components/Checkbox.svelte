<script lang="ts">
  interface Props {
    label: string;
    hint?: string;
    checked: boolean;
  }

  let { label, hint, checked = $bindable() }: Props = $props();

  const id = $props.id();
</script>

<div>
  <input {id} type="checkbox" aria-describedby={hint && `${id}-hint`} bind:checked />
  <label for={id}>{label}</label>
  {#if hint}<p id="{id}-hint" class="muted small">{hint}</p>{/if}
</div>

<style>
  div {
    display: grid;
    grid-template-columns: auto 1fr;
    align-content: start;
    align-items: center;
    column-gap: var(--space-2);
  }
  input {
    display: grid;
    place-content: center;
    width: 15px;
    height: 15px;
    border: 1px solid var(--text-muted);
    border-radius: 4px;
    appearance: none;
  }
  input:checked {
    border-color: var(--accent);
    background: var(--accent);
  }
  input:checked::after {
    width: 3px;
    height: 7px;
    border: solid var(--on-accent);
    border-width: 0 2px 2px 0;
    transform: translateY(-1px) rotate(45deg);
    content: "";
  }
  p {
    grid-column: 2;
  }
</style>
