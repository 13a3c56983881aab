import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startIssuer } from "../support/issuer.mjs";
import { startRemote } from "../support/remote.mjs";
import { eventually } from "../support/wait.mjs";
import { Desktop } from "./support/desktop.mjs";
import { passes } from "./support/passes.mjs";
import { talker } from "./support/servers.mjs";

const titlesAre = (sent, expected) =>
  passes(async () =>
    assert.deepEqual(
      (await sent()).map(({ title }) => title),
      expected,
    ),
  );
const deprecated = (name) => `${name} relies on something deprecated`;

test("a crash loop, a needed login and a deprecation are each told once, also after a restart", async (t) => {
  const desktop = await Desktop.start(t, {});
  const { deck, tray } = desktop;
  const sent = await desktop.showNotifications();
  const issuer = await startIssuer();
  deck.onClose(() => issuer.close());
  const far = { url: (await startRemote(deck, { admit: issuer.guard() })).url };
  const mended = join(deck.root, "mended");
  const { command, args } = deck.mock({ era: "modern" });
  const shaky = {
    command: "sh",
    args: ["-c", `test -e ${mended} && exec "$@"`, "sh", command, ...args],
    era: "modern",
  };
  deck.configure({ shaky, far, old: talker, later: talker });
  const provoke = async () => {
    await deck.fails(1, "start", "shaky");
    await deck.reaches("shaky", "failed");
    await deck.fails(1, "call", "far", "echo");
    await deck.json("start", "old");
  };

  const ended = desktop.run("--background");
  await tray.shows("old — idle");
  await provoke();
  const first = ["shaky keeps crashing", "far needs a login", deprecated("old")];
  await titlesAre(sent, first);
  await tray.click("Quit and stop all servers");
  await ended;

  desktop.run("--background");
  await tray.shows("old — idle");
  await provoke();
  await deck.json("start", "later");
  await titlesAre(sent, [...first, deprecated("later")]);

  // Once it has worked, another crash loop is news.
  writeFileSync(mended, "");
  await deck.json("start", "shaky");
  await deck.call("shaky", "echo", { text: "well" });
  rmSync(mended);
  await deck.fails(1, "restart", "shaky");
  await titlesAre(sent, [...first, deprecated("later"), "shaky keeps crashing"]);
});

test("news waits for a desktop that shows it, comes as one if there is much, and stays text", async (t) => {
  const names = ["<b>R&D</b>", "two", "three", "four"];
  const desktop = await Desktop.start(t, Object.fromEntries(names.map((name) => [name, talker])));
  const { deck, tray } = desktop;
  desktop.run("--background");
  await tray.click("Start all");
  await eventually("the warnings", async () => (await deck.json("warnings")).warnings.length === 4);
  await tray.shows("Healthy: 4 of 4 servers running");

  const sent = await desktop.showNotifications();
  await tray.click("Stop all");
  await passes(async () =>
    assert.deepEqual(await sent(), [
      { title: "4 new deprecation warnings", body: "&lt;b&gt;R&amp;D&lt;/b&gt;, two, three, four" },
    ]),
  );
});
