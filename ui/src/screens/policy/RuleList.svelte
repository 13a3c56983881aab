<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import Pencil from "@lucide/svelte/icons/pencil";
  import Plus from "@lucide/svelte/icons/plus";
  import Trash from "@lucide/svelte/icons/trash";

  import { call } from "../../api/client";
  import { Task } from "../../api/task.svelte";
  import type { Rule, Status } from "../../api/types";
  import Badge from "../../components/Badge.svelte";
  import Button from "../../components/Button.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import FormDialog from "../../components/FormDialog.svelte";
  import Section from "../../components/Section.svelte";
  import RuleDialog from "./RuleDialog.svelte";
  import { ACTION_TONES, ACTIONS, conditionsOf, limitsOf } from "./rules";

  let { rules, status }: { rules: Rule[]; status: Status } = $props();

  /** With the rules as they were when it opened, so that it cannot hit another after an edit of the file. */
  let dialog = $state.raw<{ kind: "edit" | "remove"; place: number; old: Rule[] }>();
  const moving = new Task();

  const replace = (old: Rule[], rules: Rule[]) => call("policy.replace", { old, new: rules });
  const open = (kind: "edit" | "remove", place: number) => (dialog = { kind, place, old: rules });
  const move = (rule: Rule, from: number, to: number) =>
    moving.run(() => replace(rules, rules.toSpliced(from, 1).toSpliced(to, 0, rule)));
</script>

<Section title="Rules">
  {#snippet actions()}
    <Button icon={Plus} onclick={() => open("edit", rules.length)}>Add rule</Button>
  {/snippet}
  <ol class="card" aria-label="Rules">
    {#each rules as rule, place (place)}
      {const number = $derived(place + 1)}
      <li class="row">
        <span class="number muted numeric">{number}</span>
        <span class="action"><Badge tone={ACTION_TONES[rule.action]}>{ACTIONS[rule.action]}</Badge></span>
        <div>
          <p>{conditionsOf(rule)}</p>
          {#if limitsOf(rule)}<p class="muted small">{limitsOf(rule)}</p>{/if}
        </div>
        <span class="row buttons">
          <Button
            variant="ghost"
            icon={ArrowUp}
            label="Move rule {number} up"
            disabled={place === 0}
            onclick={() => move(rule, place, place - 1)}
          />
          <Button
            variant="ghost"
            icon={ArrowDown}
            label="Move rule {number} down"
            disabled={number === rules.length}
            onclick={() => move(rule, place, place + 1)}
          />
          <Button
            variant="ghost"
            icon={Pencil}
            label="Edit rule {number}"
            onclick={() => open("edit", place)}
          />
          <Button
            variant="ghost"
            icon={Trash}
            label="Remove rule {number}"
            onclick={() => open("remove", place)}
          />
        </span>
      </li>
    {:else}
      <li class="row muted">No rules, so every call is allowed.</li>
    {/each}
  </ol>
  <ErrorNotice error={moving.error} />
  <p class="muted small">
    The first rule that matches decides, and no match allows. One that looks at a server's marks only adds to
    the later ones.
  </p>
</Section>

{#if dialog}
  {const { kind, place, old } = $derived(dialog)}
  {const onclose = () => (dialog = undefined)}
  {#if kind === "edit"}
    <RuleDialog
      rule={old[place]}
      {status}
      save={(rule) => replace(old, old.toSpliced(place, 1, rule))}
      {onclose}
    />
  {:else}
    <FormDialog
      title="Remove rule {place + 1}?"
      submitLabel="Remove rule"
      variant="danger"
      submit={() => replace(old, old.toSpliced(place, 1))}
      {onclose}
    >
      <p class="muted">The calls that it matched go on to the later rules.</p>
    </FormDialog>
  {/if}
{/if}

<style>
  ol {
    margin: 0;
    padding: 0;
  }
  li {
    min-height: 40px;
    padding: var(--space-1) var(--space-2) var(--space-1) var(--space-3);
  }
  li + li {
    border-top: var(--line);
  }
  .number {
    min-width: 12px;
  }
  .action {
    flex: 0 0 56px;
  }
  div {
    flex: 1;
    overflow-wrap: anywhere;
  }
  .buttons {
    gap: 0;
  }
</style>
