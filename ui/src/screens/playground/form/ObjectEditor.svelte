<!-- @component A JSON object, as the form of its schema or as text. Both edit the same text. -->
<script lang="ts">
  import Notice from "../../../components/Notice.svelte";
  import Segmented from "../../../components/Segmented.svelte";
  import { opensWith, parseTree, spell, syntaxErrorIn } from "../../../lib/json-tree";
  import { revealed } from "../../../lib/terminal-text";
  import { fields, type Fields, strings } from "../loose";
  import type { Complete } from "./form";
  import Members from "./Members.svelte";
  import { flattened } from "./schema";
  import TextArea from "../../../components/TextArea.svelte";
  import { problemsOf } from "./validate";

  interface Props {
    title: string;
    /** Without one, there is only the text. */
    schema?: Fields;
    json: string;
    usesTitles?: boolean;
    complete?: Complete;
  }

  let { title, schema, json = $bindable(), usesTitles = false, complete }: Props = $props();

  let view = $state<"form" | "json">("form");
  /** Problems stay out of sight until the user first tries to send. */
  let wasTried = $state(false);

  const tree = $derived(parseTree(json));
  const isObject = $derived(opensWith(tree, "{"));
  const flat = $derived(schema ? flattened(schema, schema) : {});
  const properties = $derived(Object.entries(fields(flat.properties)));
  const problems = $derived(wasTried && schema && isObject ? problemsOf(JSON.parse(json), schema) : []);
  const showsForm = $derived(schema !== undefined && view === "form" && isObject);

  /** `misfit` is an object that breaks the schema. */
  export function check(): "fit" | "misfit" | "unreadable" {
    wasTried = true;
    return !isObject ? "unreadable" : problems.length > 0 ? "misfit" : "fit";
  }

  export function hasProblems() {
    return problems.length > 0;
  }
</script>

<div class="editor">
  <div class="row">
    <h3>{title}</h3>
    {#if schema}
      <Segmented
        label="{title} as"
        options={{ form: "Form", json: "JSON" }}
        bind:value={() => (isObject ? view : "json"), (chosen) => (view = chosen)}
      />
    {/if}
  </div>
  {#if showsForm}
    <Members
      form={{ root: schema ?? {}, problems, usesTitles, complete }}
      path={[]}
      {properties}
      required={strings(flat.required)}
      value={tree}
      onchange={(changed) => (json = spell(changed))}
    />
    {#if properties.length === 0}<p class="muted">Its schema names no fields.</p>{/if}
  {:else}
    <TextArea
      aria-label="{title} as JSON"
      aria-invalid={!isObject}
      mono
      leastRows={4}
      bind:value={() => json, (text) => ([json, view] = [text, "json"])}
    />
    {#if !isObject}<p class="problem small" role="status">
        {syntaxErrorIn(json) ?? "It must be a JSON object."}
      </p>{/if}
  {/if}
  {#if problems.length > 0}
    <Notice tone="warning" title="This does not fit the schema">
      {#each problems as { path, message } (path)}
        <p class="small">
          {#if path}<code>{revealed(path)}</code>:{/if}
          {revealed(message)}
        </p>
      {/each}
    </Notice>
  {/if}
</div>

<style>
  .editor {
    --control-height: 24px;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-3);
  }
  h3 {
    margin-right: auto;
  }
  .problem {
    color: var(--danger);
  }
</style>
