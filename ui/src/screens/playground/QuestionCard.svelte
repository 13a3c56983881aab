<!-- @component A server's request for input. For sampling, the user answers in the model's place. -->
<script lang="ts">
  import { call, openLink } from "../../api/client";
  import { Task } from "../../api/task.svelte";
  import Button from "../../components/Button.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import Field from "../../components/Field.svelte";
  import { revealed } from "../../lib/terminal-text";
  import ObjectEditor from "./form/ObjectEditor.svelte";
  import TextArea from "../../components/TextArea.svelte";
  import { fields, words } from "./loose";
  import type { Question } from "./questions.svelte";
  import Messages from "./result/Messages.svelte";
  import { webAddress } from "./web-address";

  let { question }: { question: Question } = $props();

  const { id, kind, params, run } = $derived(question);
  const url = $derived(webAddress(words(params.url)));
  const replying = new Task();
  let editor = $state<ObjectEditor>();

  const reply = (result: string | null, first?: () => Promise<unknown>) =>
    replying.run(async () => {
      await first?.();
      await call("playground.reply", { id, result });
      run.notes.add(
        "Reply",
        result === null ? "rejected" : (/"action":"(\w+)"/.exec(result)?.[1] ?? "sent"),
        result ?? undefined,
      );
    });

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (kind === "url") return reply('{"action":"accept"}', () => openLink(url));
    if (kind === "sampling") {
      const content = { type: "text", text: question.answer };
      return reply(JSON.stringify({ role: "assistant", content, model: "user", stopReason: "endTurn" }));
    }
    const [wasWarned, verdict] = [editor?.hasProblems(), editor?.check()];
    if (verdict === "fit" || wasWarned) return reply(`{"action":"accept","content":${question.answer}}`);
  }

  function arrive(card: HTMLElement) {
    // The card, and not a field of it: what the user is typing must not become an answer.
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "start" });
  }
</script>

<form class="stack" aria-label="Question" tabindex="-1" {onsubmit} {@attach arrive}>
  <div>
    <p class="who small">{run.server} asks{kind === "sampling" ? " for a model's reply" : ""}</p>
    <p class="message">{revealed(words(kind === "sampling" ? params.systemPrompt : params.message))}</p>
  </div>
  {#if kind === "form"}
    <ObjectEditor
      bind:this={editor}
      title="Answer"
      schema={fields(params.requestedSchema)}
      usesTitles
      bind:json={question.answer}
    />
  {:else if kind === "url"}
    <pre>{url || `${revealed(words(params.url))} is not a web address.`}</pre>
  {:else}
    <Messages server={run.server} messages={params.messages} />
    <Field label="Reply" hint="You answer in the model's place.">
      {#snippet children(control)}<TextArea
          {...control}
          leastRows={2}
          bind:value={question.answer}
        />{/snippet}
    </Field>
  {/if}
  <ErrorNotice error={replying.error} />
  <div class="row">
    {#if kind === "sampling"}
      <Button type="submit" variant="primary">Send reply</Button>
      <Button onclick={() => reply(null)}>Reject</Button>
    {:else}
      <Button type="submit" variant="primary" disabled={kind === "url" && !url}>
        {kind === "url" ? "Open in browser" : editor?.hasProblems() ? "Accept anyway" : "Accept"}
      </Button>
      <Button onclick={() => reply('{"action":"decline"}')}>Decline</Button>
      <Button variant="ghost" onclick={() => reply('{"action":"cancel"}')}>Dismiss</Button>
    {/if}
  </div>
</form>

<style>
  form {
    gap: var(--space-3);
    padding: var(--space-3) var(--space-4) var(--space-4);
    border: 1px solid var(--accent);
    border-radius: var(--radius-large);
    outline: none;
    scroll-margin: var(--space-4);
  }
  .who {
    color: var(--accent-text);
    font-weight: 500;
  }
  .message {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
