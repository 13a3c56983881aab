<!-- @component The oldest call that waits, above every screen. It takes no focus, so no stray key answers it. -->
<script lang="ts">
  import { query } from "../../api/query.svelte";
  import ReviewCard from "./ReviewCard.svelte";

  const waiting = query("review.list", () => ({}), { on: "reviews" });
  const reviews = $derived(waiting.value?.reviews ?? []);
</script>

{#each reviews.slice(0, 1) as review (review.id)}
  <ReviewCard {review} others={reviews.length - 1} />
{/each}
