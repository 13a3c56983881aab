import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { startKeyring } from "../support/keyring.mjs";
import { allGone } from "../support/processes.mjs";
import { hostFile } from "../support/hosts.mjs";

async function doctor(deck) {
  const { code, stdout } = await deck.run(["--json", "doctor"]);
  return { code, ...Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.id, check])) };
}

test("a server is really started each time, and ended again", async (t) => {
  const deck = new Deck(t);
  await startKeyring(deck);
  const crash = join(deck.root, "crash");
  const server = deck.mock({ crash });
  deck.configure({ server });
  const sound = await doctor(deck);
  assert.equal(sound.code, 0, JSON.stringify(sound));
  for (const id of ["daemon", "config", "keychain", "port", "server:server"])
    assert.equal(sound[id].status, "ok", id);
  await allGone(server.starts());
  writeFileSync(crash, "");
  assert.match((await doctor(deck))["server:server"].message, /cannot open the database/);
});

test("each fault comes with the way to mend it", async (t) => {
  const deck = new Deck(t).configure({
    lost: { command: "no-such-program" },
    paid: { command: "x", env: { K: "${secret:k}" } },
  });
  hostFile(deck, ".cursor/mcp.json", "{");
  hostFile(deck, ".kiro/settings/mcp.json", {});
  const found = await doctor(deck);
  assert.equal(found.code, 1);
  for (const id of ["keychain", "host:cursor", "server:lost"]) {
    assert.equal(found[id].status, "failed", id);
    assert.ok(found[id].hint, id);
  }
  assert.equal(found["host:kiro"].hint, "run `mcpdeck hosts sync kiro`");
});

test("a taken port and a missing runtime fail", async (t) => {
  const deck = new Deck(t);
  const holder = createServer().listen(0, "127.0.0.1");
  t.after(() => holder.close());
  await once(holder, "listening");
  const { port } = holder.address();
  // The system's own folders are always searched.
  const isInstalled = (name) => deck.env.PATH.split(":").some((folder) => existsSync(join(folder, name)));
  const command = ["uvx", "npx", "docker"].find((name) => !isInstalled(name));
  if (!command) return t.skip("this system has every runtime");
  deck.configure({ a: { command } }, { http: { port } });
  const found = await doctor(deck);
  assert.deepEqual(
    [found.code, found.port.status, found[`runtime:${command}`].status],
    [1, "failed", "failed"],
  );
  assert.match(found.port.message, new RegExp(`${port}`));
  assert.match(found[`runtime:${command}`].hint, /^install /);
});
