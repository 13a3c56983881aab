// Handshakes and lists that need no process.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ERAS } from "../support/clients.mjs";
import { Deck } from "../support/deck.mjs";
import { rawHost } from "../support/raw-host.mjs";

/** Lets a host connect once, so that the next daemon has a catalog. */
async function warm(deck, options) {
  const host = await rawHost(deck, "mock", options);
  const { result } = await host.request("tools/list");
  await host.close();
  await deck.reaches("mock", "idle");
  await deck.json("daemon", "stop");
  return result;
}

for (const era of ERAS) {
  for (const serverEra of ERAS) {
    test(`a ${era} host lists a ${serverEra} server without starting it, and is told when the live list differs`, async (t) => {
      const deck = new Deck(t);
      const toolsFile = join(deck.root, "tools");
      writeFileSync(toolsFile, "old");
      const mock = deck.mock({ era: serverEra, toolsFile });
      deck.configure({ mock });
      const live = await warm(deck, { era });
      writeFileSync(toolsFile, "new");

      const host = await rawHost(deck, "mock", { era });
      assert.deepEqual((await host.request("tools/list")).result, {
        ...live,
        ...(era === "modern" && { ttlMs: 0 }),
      });
      assert.equal((await host.request("prompts/list")).result.prompts[0].name, "greet");
      if (era === "modern") {
        assert.equal((await host.request("server/discover")).result.ttlMs, 0);
        host.begin("subscriptions/listen", { notifications: { toolsListChanged: true } });
        await host.next("notifications/subscriptions/acknowledged");
      } else {
        assert.deepEqual((await host.request("ping")).result, {});
      }
      assert.equal(mock.starts().length, 1);

      await host.text("echo", { text: "start" });
      await host.next("notifications/tools/list_changed");
      assert.equal((await host.toolNames()).at(-1), "new");
    });
  }
}

test("a catalog is kept for each directory and set of capabilities", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock();
  deck.configure({ mock });
  await warm(deck, {});
  await rawHost(deck, "mock", { name: "another host" });
  assert.equal(mock.starts().length, 1);
  await rawHost(deck, "mock", { capabilities: { sampling: {} } });
  await rawHost(deck, "mock", { cwd: deck.folder("project") });
  assert.equal(mock.starts().length, 3);
});

test("a list that is marked private is never given to another host", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({ era: "modern", cacheScope: "private" });
  deck.configure({ mock });
  await warm(deck, { era: "modern", name: "first" });
  for (const [name, starts] of [
    ["first", 1],
    ["second", 2],
  ]) {
    assert.equal(
      (await (await rawHost(deck, "mock", { era: "modern", name })).request("tools/list")).result.cacheScope,
      "private",
    );
    assert.equal(mock.starts().length, starts);
  }
});

test("pages pass one by one from a running server, and as one from the catalog", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({ pageSize: 5 }), endless: deck.mock({ endlessList: true }) });
  const firstPage = await warm(deck, { era: "modern" });
  assert.deepEqual([firstPage.tools.length, firstPage.nextCursor], [5, "5"]);
  const { result } = await (await rawHost(deck, "mock", { era: "modern" })).request("tools/list");
  assert.deepEqual([result.tools.at(-1).name, result.nextCursor], ["crash", undefined]);
  await deck.json("start", "mock");
  assert.deepEqual((await deck.json("tools", "mock")).tools, result.tools);

  assert.match(await deck.fails(1, "tools", "endless"), /does not end/);
  assert.equal(await deck.call("endless", "echo", { text: "usable" }), "usable");
});

test("what one host adds to its own process is told to that host alone", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() });
  const [changer, other] = [await rawHost(deck, "mock"), await rawHost(deck, "mock")];
  await changer.text("add_tool", { name: "mine" });
  await changer.next("notifications/tools/list_changed");
  assert.ok((await changer.toolNames()).includes("mine"));
  assert.ok(!(await other.toolNames()).includes("mine"));
  assert.deepEqual(other.seen("notifications/tools/list_changed"), []);

  await deck.json("restart", "mock");
  await changer.next("notifications/tools/list_changed");
  assert.ok(!(await changer.toolNames()).includes("mine"));
});

test("a catalog that was made with one host's credential is not given to another", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({}, { env: { TOKEN: "${env:MY_TOKEN}" } });
  deck.configure({ mock });
  for (const [MY_TOKEN, starts] of [
    ["token-of-first", 1],
    ["token-of-second", 2],
    ["token-of-first", 2],
  ]) {
    const host = await rawHost(deck, "mock", { env: { MY_TOKEN } });
    await host.toolNames();
    await host.close();
    await deck.reaches("mock", "idle");
    assert.equal(mock.starts().length, starts);
  }
});
