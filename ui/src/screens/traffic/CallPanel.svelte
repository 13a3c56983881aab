<script lang="ts">
  import X from "@lucide/svelte/icons/x";

  import { query } from "../../api/query.svelte";
  import Badge from "../../components/Badge.svelte";
  import Button from "../../components/Button.svelte";
  import Loaded from "../../components/Loaded.svelte";
  import { dateAndTime, latency } from "../../lib/format";
  import { plainText, revealed } from "../../lib/terminal-text";
  import { outcomeOf, titleOf, toneOf } from "./call-labels";
  import CallParts from "./CallParts.svelte";
  import Part from "./Part.svelte";
  import ReplayControls from "./ReplayControls.svelte";

  let { id, onreplayed, onclose }: { id: number; onreplayed: (id: number) => void; onclose: () => void } =
    $props();

  const detail = query("traffic.call", () => ({ id }));
  const withoutDate = (line: string) => plainText(line.slice(line.indexOf(" ") + 1));
</script>

<section class="panel" aria-label="Call {id}">
  <Loaded query={detail}>
    {#snippet children({ call, payloads, missing, stderr, replay })}
      <div class="stack summary">
        <div class="row">
          <h2 class="truncate" title={titleOf(call)}>{titleOf(call)}</h2>
          <Badge tone={toneOf(call)}>{outcomeOf(call)}</Badge>
          <div class="close">
            <Button variant="ghost" icon={X} label="Close the call" onclick={onclose} />
          </div>
        </div>
        <dl class="small">
          <dt>Route</dt>
          <dd>{revealed(call.host)} → {call.server}</dd>
          <dt>Ended</dt>
          <dd>{dateAndTime(call.ended_at)}, after {latency(call.duration_ms)}</dd>
          <dt>Id</dt>
          <dd>{call.id}</dd>
          {#if call.trace_id}
            <dt>Trace</dt>
            <dd class="mono">{call.trace_id}</dd>
          {/if}
        </dl>
        {#if replay}<ReplayControls original={call} {replay} {onreplayed} />{/if}
      </div>
      {#if payloads}
        <CallParts {payloads} revision={call.revision} />
      {:else}
        <Part title="Request and answer"><p class="muted small">{missing}</p></Part>
      {/if}
      {#if stderr.length > 0}
        <Part title="Log of that moment"><pre>{stderr.map(withoutDate).join("\n")}</pre></Part>
      {/if}
    {/snippet}
  </Loaded>
</section>

<style>
  .panel {
    position: relative;
    border-left: var(--line);
    overflow-y: auto;
  }
  .summary {
    gap: var(--space-2);
    padding: 6px var(--space-3) var(--space-3);
  }
  .close {
    margin: 0 -6px 0 auto;
  }
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 2px var(--space-3);
    overflow-wrap: anywhere;
  }
  dt {
    color: var(--text-muted);
  }
</style>
