// What servers take of the machine, and the tools that nobody calls.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { ECHO, READ_FILE, listing } from "../support/listing.mjs";
import { rawHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

const MB = 1_000_000;

const loadOf = async (deck, name) => (await deck.json("top")).servers.find(({ server }) => server === name);

test("a tree's memory and CPU include its grandchildren and its orphans, and no other server's", async (t) => {
  const deck = new Deck(t);
  const { command, args } = deck.mock();
  const hog = "globalThis.kept = Buffer.alloc(300e6, 1); setInterval(() => {}, 1e6)";
  const launcher = `("$0" -e "${hog}" </dev/null >/dev/null &); "$0" -e "for (;;);" </dev/null >/dev/null & exec "$0" "$@"`;
  deck.configure({
    heavy: { command: "sh", args: ["-c", launcher, command, ...args] },
    light: deck.mock(),
    unstarted: deck.mock(),
  });
  await deck.json("start", "heavy");
  await deck.json("start", "light");

  const heavy = await eventually("the orphan to have its memory, and the child to spin", async () => {
    const load = await loadOf(deck, "heavy");
    return load.total.memory_bytes > 300 * MB && load.total.cpu_percent > 5 && load;
  });
  assert.deepEqual([heavy.total.processes, heavy.trees.map(({ pid }) => pid)], [3, await deck.pids("heavy")]);

  const { servers, daemon } = await deck.json("top");
  assert.deepEqual(
    servers.map(({ server }) => server),
    ["heavy", "light"],
  );
  const { processes, memory_bytes } = servers[1].total;
  assert.ok(processes === 1 && memory_bytes > 10 * MB && memory_bytes < 200 * MB, `${memory_bytes}`);
  assert.ok(daemon.processes === 1 && daemon.memory_bytes > MB);
  assert.match((await deck.run(["top"])).stdout, /^heavy +\d.*iB +[\d.]+% +3 +1 +0\nlight [^]*\(daemon\)/m);
});

test("a call counts while it is in flight, and a modern server's copies could be shared", async (t) => {
  const deck = new Deck(t);
  const [modern, legacy] = [deck.mock({ era: "modern" }), deck.mock()];
  deck.configure({ modern, legacy });
  const hosts = [];
  for (const name of ["modern", "modern", "legacy", "legacy"]) hosts.push(await rawHost(deck, name));
  for (const host of hosts) await host.call("echo", { text: "up" });

  const until = join(deck.root, "go");
  const waiting = hosts[0].call("wait", { until });
  await eventually("the call to arrive", () => modern.received("tools/call").length === 3);
  const { in_flight, trees, shareable_bytes } = await loadOf(deck, "modern");
  assert.equal(in_flight, 1);
  assert.equal(shareable_bytes, Math.min(...trees.map(({ memory_bytes }) => memory_bytes)));
  assert.equal((await loadOf(deck, "legacy")).shareable_bytes, null);

  writeFileSync(until, "");
  await waiting;
  assert.equal((await loadOf(deck, "modern")).in_flight, 0);
});

test("a tool is unused until its first call", async (t) => {
  const deck = new Deck(t);
  deck.configure({ files: listing(deck, "files", { tools: [ECHO, READ_FILE] }), unlisted: deck.mock() });
  await deck.json("tokens", "files");
  const [echo, read] = [
    { name: "echo", tokens: 19 },
    { name: "read_file", tokens: 41 },
  ];
  assert.deepEqual(await deck.json("tokens", "--unused"), {
    days: 30,
    servers: [{ server: "files", tools: [read, echo], tokens: 60, tool_count: 2 }],
  });

  await deck.run(["call", "files", "read_file"]);
  assert.deepEqual((await deck.json("tokens", "--unused", "files")).servers[0].tools, [echo]);
  assert.match((await deck.run(["tokens", "--unused"])).stdout, /30 days[^]*files +echo +19\n$/);
  await deck.run(["call", "files", "echo"]);
  assert.deepEqual((await deck.json("tokens", "--unused")).servers, []);
});
