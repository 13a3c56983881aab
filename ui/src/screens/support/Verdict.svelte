<script lang="ts">
  import type { CanDrop } from "../../api/types";
  import Badge from "../../components/Badge.svelte";

  let { canDrop }: { canDrop: CanDrop } = $props();

  const VERDICTS = {
    yes: { label: "Yes", tone: "success" },
    no: { label: "Not yet", tone: "warning" },
    unknown: { label: "Unknown", tone: undefined },
  } as const;
</script>

<Badge tone={VERDICTS[canDrop].tone}>{VERDICTS[canDrop].label}</Badge>
