<script lang="ts">
  import { call } from "../../api/client";
  import { Task } from "../../api/task.svelte";
  import type { Explanation, Status } from "../../api/types";
  import Badge from "../../components/Badge.svelte";
  import Button from "../../components/Button.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import Section from "../../components/Section.svelte";
  import SelectField from "../../components/SelectField.svelte";
  import TextField from "../../components/TextField.svelte";
  import { revealed } from "../../lib/terminal-text";
  import { ACTION_TONES, ACTIONS, hintsInWords } from "./rules";

  let { status }: { status: Status } = $props();

  const names = $derived([...status.servers, ...status.profiles].map(({ name }) => name));
  let [chosen, tool] = $state(["", ""]);
  const name = $derived(names.includes(chosen) ? chosen : (names[0] ?? ""));
  let answer = $state.raw<Explanation>();
  const asking = new Task();

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    answer = undefined;
    void asking.run(
      async () => (answer = await call("policy.explain", { name, tool: tool.trim(), profile: null })),
    );
  }
</script>

<Section title="Which rule decides?">
  <form {onsubmit}>
    <SelectField
      label="Server or profile"
      options={Object.fromEntries(names.map((name) => [name, name]))}
      bind:value={() => name, (name) => (chosen = name)}
    />
    <TextField label="Tool name" required mono bind:value={tool} />
    <Button type="submit" busy={asking.busy}>Explain</Button>
  </form>
  <ErrorNotice error={asking.error} />
  <div role="status">
    {#if answer}
      <p>
        <Badge tone={ACTION_TONES[answer.action]}>{ACTIONS[answer.action]}</Badge>
        {revealed(answer.tool)} of {answer.server}: {answer.summary}
      </p>
      {#if answer.annotations}<p class="muted small">It counts as {hintsInWords(answer.annotations)}.</p>{/if}
      {#if answer.timeout !== "never"}<p class="muted small">It may take {answer.timeout}.</p>{/if}
    {/if}
  </div>
</Section>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 200px) minmax(0, 280px) auto;
    align-items: end;
    justify-content: start;
    gap: var(--space-3);
  }
</style>
