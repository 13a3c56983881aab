<!-- @component A request on its way, and then its outcome. -->
<script lang="ts">
  import Badge from "../../../components/Badge.svelte";
  import CopyButton from "../../../components/CopyButton.svelte";
  import ErrorNotice from "../../../components/ErrorNotice.svelte";
  import JsonTree from "../../../components/JsonTree.svelte";
  import Notice from "../../../components/Notice.svelte";
  import Segmented from "../../../components/Segmented.svelte";
  import { bytes, latency } from "../../../lib/format";
  import { revealed } from "../../../lib/terminal-text";
  import AppView from "../app/AppView.svelte";
  import { appUriOf, type Entry } from "../entries";
  import { fields, fieldsIn, items, words } from "../loose";
  import type { Run } from "../run.svelte";
  import Blocks from "./Blocks.svelte";
  import Messages from "./Messages.svelte";
  import NoteList from "./NoteList.svelte";
  import Progress from "./Progress.svelte";
  import SkillCheck from "./SkillCheck.svelte";
  import Structured from "./Structured.svelte";

  /** `siblings` is the list that the entry is from. */
  let { run, entry, siblings }: { run: Run; entry?: Entry; siblings: Entry[] } = $props();

  const { server, outcome } = $derived(run);
  const answer = $derived(outcome?.kind === "answered" ? outcome : undefined);
  const body = $derived(answer ? fieldsIn(answer.json) : {});
  const files = $derived(items(body.contents).map(fields));
  const blocks = $derived(
    Array.isArray(body.contents) ? files.map((resource) => ({ type: "resource", resource })) : body.content,
  );
  const hasContent = $derived(!answer?.is_error && (Array.isArray(blocks) || Array.isArray(body.messages)));
  const appUri = $derived(entry ? appUriOf(entry) : "");

  let chosen = $state<"text" | "markdown" | "json">();
  const view = $derived(
    !hasContent ? "json" : (chosen ?? (files[0]?.mimeType === "text/markdown" ? "markdown" : "text")),
  );
</script>

<section class="stack" aria-label="Result">
  <div class="row head">
    <h3>Result</h3>
    <div class="row" role="status">
      {#if outcome?.kind === "cancelled"}
        <Badge tone="warning">Cancelled</Badge>
      {:else if outcome?.kind === "failed"}
        <Badge tone="danger">No answer</Badge>
      {:else if answer?.is_error}
        <Badge tone="danger">Error {typeof body.code === "number" ? body.code : ""}</Badge>
      {:else if body.isError === true}
        <Badge tone="danger">Tool error</Badge>
      {:else if answer}
        <Badge tone="success">OK</Badge>
      {/if}
      {#if answer?.is_redacted}
        <Badge>Redacted</Badge>
      {:else if entry?.kind === "skill" && files[0]}
        <SkillCheck skill={entry} file={files[0]} />
      {/if}
      {#if outcome}
        <span class="muted small numeric">
          {latency(run.durationMs)}{answer ? ` · ${bytes(new Blob([answer.json]).size)}` : ""}
        </span>
      {/if}
    </div>
    {#if answer}
      <div class="row tools small">
        {#if hasContent}
          <Segmented
            label="Result as"
            options={{ text: "Text", markdown: "Markdown", json: "Raw" }}
            bind:value={() => view, (value) => (chosen = value)}
          />
        {/if}
        <CopyButton text={answer.json} />
      </div>
    {/if}
  </div>

  {#if !outcome}<Progress {run} />{/if}
  {#if outcome?.kind === "failed"}<ErrorNotice error={outcome.error} />{/if}
  {#if answer?.is_error}<Notice
      tone="danger"
      title={revealed(words(body.message)) || "The server gave no reason."}
    />{/if}

  {#if answer || appUri}
    <div class={["panes", { beside: appUri }]}>
      {#if entry && appUri}<AppView {run} tool={entry} uri={appUri} tools={siblings} />{/if}
      {#if answer}
        <div class="stack">
          {#if view === "json"}
            <div class="card raw"><JsonTree json={answer.json} /></div>
          {:else if Array.isArray(blocks)}
            <section aria-label="Content">
              {#if appUri}<h4 class="muted small">What a text-only host gets</h4>{/if}
              <Blocks {server} {blocks} asMarkdown={view === "markdown"} onlyText={appUri !== ""} />
            </section>
            <Structured json={answer.json} result={body} schema={entry?.definition.outputSchema} />
          {:else}
            <Messages {server} messages={body.messages} asMarkdown={view === "markdown"} />
          {/if}
        </div>
      {/if}
    </div>
  {/if}
  <NoteList title="On the way" notes={run.notes} />
</section>

<style>
  .stack {
    align-content: start;
    gap: var(--space-3);
  }
  .head {
    flex-wrap: wrap;
    min-height: 24px;
  }
  .tools {
    --control-height: 24px;
    margin-left: auto;
  }
  h4 {
    margin-bottom: var(--space-1);
    font-weight: 500;
  }
  .raw {
    padding: var(--space-2);
    background: var(--surface-sunken);
  }
  .panes {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    align-items: start;
    gap: var(--space-4);
  }
  @container (min-width: 620px) {
    .beside {
      grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
    }
  }
</style>
