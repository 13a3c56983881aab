<script lang="ts">
  import QuestionCard from "./QuestionCard.svelte";
  import { questions } from "./questions.svelte";

  let { server }: { server: string } = $props();
</script>

{#each questions.open.filter(({ run }) => run.server === server) as question (question.id)}
  <QuestionCard {question} />
{/each}
