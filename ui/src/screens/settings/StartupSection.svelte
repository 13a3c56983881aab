<script lang="ts">
  import { setStartAtLogin, startsAtLogin } from "../../api/client";
  import { Task } from "../../api/task.svelte";
  import Checkbox from "../../components/Checkbox.svelte";
  import ErrorNotice from "../../components/ErrorNotice.svelte";
  import Section from "../../components/Section.svelte";

  /** The tray and the system's own settings change it too, and tell nobody. */
  const RECHECK_MS = 2000;

  let isOn = $state(false);
  const switching = new Task();

  async function read() {
    const found = await startsAtLogin();
    if (!switching.busy) isOn = found;
  }

  function choose(on: boolean) {
    isOn = on;
    void switching.run(() => setStartAtLogin(on)).then(read);
  }

  $effect(() => {
    void read();
    const timer = setInterval(read, RECHECK_MS);
    return () => clearInterval(timer);
  });
</script>

<Section title="Startup">
  <Checkbox
    label="Start at login"
    hint="Starts the tray and the daemon, with no window."
    bind:checked={() => isOn, choose}
  />
  <ErrorNotice error={switching.error} />
</Section>
