import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { startKeyring } from "../support/keyring.mjs";
import { allGone } from "../support/processes.mjs";
import { hostFile } from "./hosts-support.mjs";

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
