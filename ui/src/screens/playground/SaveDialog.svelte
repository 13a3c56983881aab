<script lang="ts">
  import { untrack } from "svelte";

  import { call } from "../../api/client";
  import type { SavedRequest } from "../../api/types";
  import FormDialog from "../../components/FormDialog.svelte";
  import TextField from "../../components/TextField.svelte";

  interface Props {
    server: string;
    request: SavedRequest;
    taken: string[];
    onsaved: (saved: SavedRequest) => void;
    onclose: () => void;
  }

  let { server, request, taken, onsaved, onclose }: Props = $props();

  let name = $state(untrack(() => request.name));
  const submit = () => call("playground.save", { name: server, request: { ...request, name } }).then(onsaved);
</script>

<FormDialog
  title="Save this request"
  submitLabel={taken.includes(name.trim()) ? "Replace" : "Save"}
  {submit}
  {onclose}
>
  <TextField label="Name" hint="Secrets and credentials in it are not saved." required bind:value={name} />
</FormDialog>
