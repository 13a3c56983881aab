<script lang="ts">
  import Spinner from "./Spinner.svelte";

  let { label = "Loading…" }: { label?: string } = $props();
</script>

<p class="row muted" role="status"><Spinner />{label}</p>

<style>
  /* Most answers come at once, and a spinner would only flash. */
  p {
    flex: 1;
    justify-content: center;
    padding: var(--space-5);
    animation: appear 0.2s 0.3s backwards;
  }
  @keyframes appear {
    from {
      opacity: 0;
    }
  }
</style>
