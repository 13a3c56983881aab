<!-- @component What passed in a call, in its order. -->
<script lang="ts">
  import type { CallEventKind, CallPayloads, Payload } from "../../api/types";
  import Disclosure from "../../components/Disclosure.svelte";
  import JsonTree from "../../components/JsonTree.svelte";
  import { latency, plural } from "../../lib/format";
  import { revealed } from "../../lib/terminal-text";
  import Part from "./Part.svelte";

  let { payloads, revision }: { payloads: CallPayloads; revision: string } = $props();

  const KINDS: Record<CallEventKind, string> = {
    notification: "Server sent",
    question: "Server asked",
    reply: "Host answered",
    task: "Task report",
  };

  const { request, answer, events, events_left_out, server_revision, bridge } = $derived(payloads);
  const onOneLine = ({ text }: Payload) => revealed(text.replace(/\n */g, " "));
</script>

<Part title="Request" payload={request} />
{#if events.length > 0}
  <Part title="On the way" note={events_left_out > 0 ? `${plural(events_left_out, "event")} left out` : ""}>
    <div class="card small">
      {#each events as { after_ms, kind, method, payload }, index (index)}
        {const label = $derived(`${KINDS[kind]} ${revealed(method.replace("notifications/", ""))}`)}
        <Disclosure {label}>
          {#snippet summary()}
            <span class="time muted numeric">{latency(after_ms)}</span>
            <span class="label">{label}</span>
            <span class="preview muted mono truncate">{onOneLine(payload)}</span>
          {/snippet}
          <JsonTree json={payload.text} />
        </Disclosure>
      {/each}
    </div>
  </Part>
{/if}
{#if answer}
  <Part title="Answer" payload={answer} />
{:else}
  <Part title="Answer" note="None. The host cancelled or left." />
{/if}
{#if server_revision !== null && server_revision !== revision}
  <Part title="Changed by the bridge" note="host {revision}, server {server_revision}">
    <ul class="mono">
      {#each bridge as { path, before, after }, index (index)}
        <li>
          <span class={["verb", { added: !before, removed: !after }]}>
            {before && after ? "changed" : after ? "added" : "removed"}
          </span>
          <span>
            {revealed(path)}
            <span class="muted">
              {[before, after].flatMap((value) => (value ? [onOneLine(value)] : [])).join(" → ")}
            </span>
          </span>
        </li>
      {:else}
        <li class="muted">Nothing.</li>
      {/each}
    </ul>
  </Part>
{/if}

<style>
  .time {
    flex: none;
    width: 7ch;
  }
  .label {
    overflow-wrap: anywhere;
  }
  .preview {
    flex: 1 1 0;
  }
  li {
    display: grid;
    grid-template-columns: 8ch minmax(0, 1fr);
    line-height: 20px;
    overflow-wrap: anywhere;
  }
  .verb {
    color: var(--warning);
  }
  .added {
    color: var(--success);
  }
  .removed {
    color: var(--danger);
  }
</style>
