<script lang="ts">
  import { dateAndTime, elapsed } from "../lib/format";
  import { now } from "../lib/now";

  let { at }: { at: number } = $props();
</script>

<time datetime={new Date(at).toISOString()} title={dateAndTime(at)}>{elapsed(now() - at)} ago</time>
