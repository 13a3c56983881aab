<script lang="ts">
  import { call } from "../../api/client";
  import { Task } from "../../api/task.svelte";
  import type { Review, ReviewAnswer } from "../../api/types";
  import Button from "../../components/Button.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import { count, elapsed } from "../../lib/format";
  import { now } from "../../lib/now";
  import { revealed } from "../../lib/terminal-text";

  let { review, others }: { review: Review; others: number } = $props();

  /** A click that was meant for what stood here before must not allow this call. */
  const ARMING_MS = 700;

  let isArmed = $state(false);
  const answering = new Task();
  const answer = (answer: ReviewAnswer) =>
    answering.run(() => call("review.answer", { id: review.id, answer }));
  const facts = $derived([
    `Rule ${review.rule}${review.reason === null ? "" : `: ${review.reason}`}`,
    `no answer in ${elapsed(review.expires_at - now())} means no`,
    ...(others > 0 ? [`${count(others)} more waiting`] : []),
  ]);

  $effect(() => {
    const timer = setTimeout(() => (isArmed = true), ARMING_MS);
    return () => clearTimeout(timer);
  });
</script>

<section aria-label="Review">
  <p role="alert">
    {revealed(review.host)} wants to call <strong>{revealed(review.tool)}</strong> of
    <strong>{review.server}</strong>{review.profile === null ? "" : ` through ${review.profile}`}
  </p>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <pre class="card" role="region" aria-label="Arguments" tabindex="0">{revealed(review.arguments)}</pre>
  <ErrorNotice error={answering.error} />
  <div class="row">
    <p class="small facts">{facts.join(" · ")}</p>
    <Button disabled={!isArmed} onclick={() => answer("no")}>Deny</Button>
    <Button disabled={!isArmed} onclick={() => answer("always")}>Always allow</Button>
    <Button variant="primary" disabled={!isArmed} onclick={() => answer("once")}>Allow once</Button>
  </div>
</section>

<style>
  section {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
    padding: var(--space-3) var(--space-5);
    border-bottom: var(--line);
    background: var(--warning-soft);
    overflow-wrap: anywhere;
  }
  strong {
    font-weight: 600;
  }
  pre {
    max-height: 24vh;
    padding: var(--space-2) var(--space-3);
    background: var(--surface);
  }
  .facts {
    flex: 1;
    color: var(--text-secondary);
  }
</style>
