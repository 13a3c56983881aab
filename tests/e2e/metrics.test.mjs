// Call records and deprecation warnings.

import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { ROOTS, SAMPLE, elicit } from "../support/questions.mjs";
import { META, rawHost } from "../support/raw-host.mjs";

test("each measure counts what happened, and survives a restart", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({ era: "modern" }), other: deck.mock() });
  const old = await rawHost(deck, "mock", { name: "old" });
  const recent = await rawHost(deck, "mock", {
    name: "recent",
    era: "modern",
    capabilities: { elicitation: {} },
  });
  const sizes = [];
  for (const host of [old, recent, recent])
    sizes.push(JSON.stringify((await host.call("echo", { text: "x".repeat(1000) })).result).length);
  await old.call("fail");
  for (const code of [-32602, -32602, 42]) await old.call("error", { error: { code, message: "no" } });
  await recent.call("ask", { rounds: [[elicit("?")]] });
  old.cancel(old.begin("tools/call", { name: "wait" }));
  await old.request("ping");
  await deck.call("other", "echo", { text: "elsewhere" });

  const metrics = await deck.metrics("mock");
  const counts = ({ calls, tool_errors, protocol_errors, input_required, disconnects }) => [
    calls,
    tool_errors,
    protocol_errors,
    input_required,
    disconnects,
  ];
  assert.deepEqual(
    Object.fromEntries(Object.entries(metrics).map(([tool, measures]) => [tool, counts(measures)])),
    {
      ask: [1, 0, {}, 1, 0],
      echo: [3, 0, {}, 0, 0],
      error: [3, 0, { "-32602": 2, 42: 1 }, 0, 0],
      fail: [1, 1, {}, 0, 0],
      wait: [1, 0, {}, 0, 1],
    },
  );
  const { clients, output_bytes, p50_ms, p95_ms, p99_ms } = metrics.echo;
  assert.deepEqual([clients, output_bytes], [{ old: 1, recent: 2 }, sizes[0] + sizes[1] + sizes[2]]);
  assert.ok(0 < p50_ms && p50_ms <= p95_ms && p95_ms <= p99_ms);

  await deck.killDaemon();
  assert.deepEqual(await deck.metrics("mock"), metrics);
  assert.equal((await deck.json("metrics")).tools.length, 6);
  assert.deepEqual((await deck.json("metrics", "--since", "1ms")).tools, []);
});

test("a corrupt database is set aside, and calls are recorded again", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() });
  writeFileSync(join(deck.dir, "mcpdeck.db"), "not a database ".repeat(500));
  await deck.call("mock", "echo", { text: "hi" });
  assert.equal((await deck.metrics("mock")).echo.calls, 1);
  assert.match((await deck.json("status")).problems[0], /corrupt; it was set aside/);
  assert.equal(readdirSync(deck.dir).filter((name) => name.includes("corrupt")).length, 1);
});

test("warnings come from what is declared and from what is done, each with evidence and clock", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({ capabilities: { logging: {} } });
  deck.configure({ mock });
  const host = await rawHost(deck, "mock", { name: "editor", capabilities: { roots: {}, sampling: {} } });
  assert.deepEqual(Object.keys(await deck.warnings("mock")), ["legacy-era", "logging"]);

  await host.request("logging/setLevel", { level: "info" });
  await host.text("log", { levels: ["info"] });
  host.begin("tools/call", { name: "ask", arguments: { rounds: [[SAMPLE, ROOTS]] } });
  await host.next("roots/list");
  await deck.json("daemon", "stop");

  const warnings = await deck.warnings("mock");
  assert.deepEqual(warnings.logging.evidence, [
    "The server declares the `logging` capability.",
    "The host editor sent `logging/setLevel`.",
    "The server sent `notifications/message`.",
  ]);
  assert.deepEqual(warnings.sampling.evidence, [
    'The server sent `sampling/createMessage` with includeContext "thisServer".',
  ]);
  assert.match(warnings.roots.replacement, /tool arguments/);
  assert.match(warnings.roots.clock, /2027-07-28/);
  assert.match(warnings["legacy-era"].evidence[0], /`server\/discover`, it answered with error -32601/);

  deck.configure({ mock: { ...mock, env: { NEW: "1" } } });
  assert.deepEqual(await deck.warnings("mock"), {});
});

test("a modern server is warned of only when it uses a deprecated feature", async (t) => {
  const deck = new Deck(t);
  deck.configure({ direct: deck.mock({ era: "modern" }), bridged: deck.mock({ era: "modern" }) });
  const capabilities = { roots: {}, sampling: {} };
  const host = await rawHost(deck, "direct", { era: "modern", capabilities });
  await host.text("echo", { text: "hi" });
  assert.deepEqual(await deck.warnings("direct"), {});
  await host.call("ask", { rounds: [[SAMPLE]] }, { _meta: { [`${META}logLevel`]: "info" } });
  assert.deepEqual(Object.keys(await deck.warnings("direct")), ["logging", "sampling"]);

  const old = await rawHost(deck, "bridged", { capabilities });
  old.begin("tools/call", { name: "ask", arguments: { rounds: [[ROOTS]] } });
  await old.next("roots/list");
  assert.deepEqual(Object.keys(await deck.warnings("bridged")), ["roots"]);
});
