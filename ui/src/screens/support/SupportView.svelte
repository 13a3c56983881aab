<script lang="ts">
  import Grid from "@lucide/svelte/icons/grid-2x2-check";

  import { query } from "../../api/query.svelte";
  import EmptyState from "../../components/EmptyState.svelte";
  import Loaded from "../../components/Loaded.svelte";
  import Section from "../../components/Section.svelte";
  import DropAnswers from "./DropAnswers.svelte";
  import DropMatrix from "./DropMatrix.svelte";
  import HostVersions from "./HostVersions.svelte";

  /** With null, all servers. */
  let { server }: { server: string | null } = $props();

  const support = query("support", () => ({ server }), { on: ["metrics", "status"], pauseMs: 1000 });
</script>

<Loaded query={support}>
  {#snippet children({ hosts, servers })}
    {#if hosts.length === 0}
      <EmptyState
        icon={Grid}
        title="No host has connected yet"
        text="Until hosts connect, it is unknown whether the legacy era, roots or sampling can be dropped. mcpdeck's own calls do not count."
      />
    {:else}
      <Section title="Can I drop it yet?">
        {#if server === null}
          <DropMatrix {servers} />
        {:else}
          <DropAnswers answers={servers.flatMap(({ answers }) => answers)} />
        {/if}
        <p class="muted small">Judged by the hosts that came through mcpdeck on this machine.</p>
      </Section>
      <Section title="Hosts by version"><HostVersions {hosts} showsServers={server === null} /></Section>
    {/if}
  {/snippet}
</Loaded>
