import assert from "node:assert/strict";
import { test } from "node:test";

import { allGone } from "../support/processes.mjs";
import { openApp } from "./support/app.mjs";
import { passes } from "./support/passes.mjs";
import { broken, talker } from "./support/servers.mjs";

test("the tray starts, restarts and stops a server, and shows overall health", async (t) => {
  const { deck, tray } = await openApp(t, { talker, broken });
  await tray.click("talker — idle", "Start");
  await tray.shows("Healthy: 1 of 2 servers running");
  const healthyIcon = await tray.icon();
  const [first] = await deck.pids("talker");

  await tray.click("talker — running", "Restart");
  await allGone([first]);
  await passes(async () => assert.equal((await deck.pids("talker")).length, 1));

  await tray.click("talker — running", "Stop");
  await tray.shows("talker — stopped");

  await tray.click("broken — idle", "Start");
  await passes(async () => {
    assert.equal((await tray.labels())[0], "1 of 2 servers failing");
    assert.notEqual(await tray.icon(), healthyIcon);
  });
});

test("closing the window leaves tray and servers running; Open or a second start brings it back", async (t) => {
  const { page, deck, tray, display, startAgain } = await openApp(t, {
    talker: { ...talker, autostart: true },
  });
  const showsWindows = (titles) => passes(async () => assert.deepEqual(await display.windowTitles(), titles));
  await page.showsRow("Servers", { State: "Running" });
  const [app, servers] = [await tray.pid(), await deck.pids("talker")];

  for (const bringBack of [() => tray.click("Open mcpdeck"), startAgain]) {
    await display.closeWindow("mcpdeck");
    await showsWindows([]);
    await tray.shows("talker — running");
    await bringBack();
    await showsWindows(["mcpdeck"]);
  }
  assert.deepEqual([await tray.pid(), await deck.pids("talker")], [app, servers]);
});

test("Quit ends the app, the daemon and its servers", async (t) => {
  const { deck, tray } = await openApp(t, { talker: { ...talker, autostart: true } });
  await tray.shows("talker — running");
  const pids = [await tray.pid(), await deck.daemonPid(), ...(await deck.pids("talker"))];

  await tray.click("Quit and stop all servers");
  await allGone(pids);
});
