// The support matrix: which hosts a server has met, and what it can drop.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { ROOTS, SAMPLE, converse } from "../support/questions.mjs";
import { MODERN, rawHost, silentHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

const APPS = "io.modelcontextprotocol/ui";

async function visit(deck, server, name, version, options = {}) {
  const host = await silentHost(deck, server, options);
  host.info = { name, version };
  await (await host.shakeHands()).toolNames();
  return host;
}

async function answers(deck, server) {
  const { servers } = await deck.json("support", server);
  return Object.fromEntries(servers[0].answers.map((answer) => [answer.feature, answer]));
}

const notes = (hosts) => hosts.map(({ name, version, note }) => `${name} ${version}: ${note}`);

test("each version of a host is listed with what it declared, and outlasts the daemon", async (t) => {
  const deck = new Deck(t);
  deck.configure({ one: deck.mock({ era: "modern" }), two: deck.mock() });
  const began = Date.now();
  const old = await visit(deck, "one", "editor", "1.0", {
    version: "2025-06-18",
    capabilities: { roots: {} },
  });
  await visit(deck, "two", "editor", "1.0", { version: "2025-06-18", door: "http" });
  const capabilities = { elicitation: {}, extensions: { [APPS]: {} } };
  await visit(deck, "one", "editor", "2.0", { era: "modern", door: "http", capabilities });
  const lastCall = Date.now();
  await old.text("echo", { text: "again" });

  const { hosts } = await deck.json("support");
  assert.deepEqual(
    hosts.map((host) => [host.version, host.revisions, host.capabilities, host.extensions, host.servers]),
    [
      ["1.0", ["2025-06-18"], ["roots"], [], ["one", "two"]],
      ["2.0", [MODERN], ["elicitation"], [APPS], ["one"]],
    ],
  );
  assert.ok(began <= hosts[0].first_seen && hosts[0].first_seen < lastCall && lastCall <= hosts[0].last_seen);
  assert.equal((await deck.json("support", "two")).hosts.length, 1);
  const { stdout } = await deck.run(["support", "one"]);
  assert.match(stdout, /editor +1\.0 +2025-06-18 +roots +- +one +\d{4}-/);
  assert.match(
    stdout,
    /legacy-era +no +.*bridge.*directly.*\n +would break: editor 1\.0, .*last seen \d{4}-/,
  );

  await deck.json("daemon", "stop");
  assert.deepEqual((await deck.json("support")).hosts, hosts);

  await visit(deck, "two", "latecomer", "1");
  await eventually("the new host to be stored", () => deck.filesWith('"name":"latecomer","version"').length);
  await deck.killDaemon();
  assert.equal((await deck.json("support")).hosts.at(-1).name, "latecomer");

  await deck.json("remove", "two");
  deck.configure({ two: deck.mock() });
  assert.deepEqual((await deck.json("support", "two")).hosts, []);
  await deck.fails(2, "support", "nobody");
});

test("mcpdeck's own callers are no hosts, so nothing is known", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({ era: "modern" }) });
  await deck.call("mock", "echo", { text: "from the command line" });
  await deck.run(["doctor"]);
  await (await rawHost(deck, "mock", { name: "mcpdeck-audit" })).toolNames();

  const { hosts, servers } = await deck.json("support");
  assert.deepEqual(hosts, []);
  assert.deepEqual(
    servers[0].answers.map((answer) => answer.can_drop),
    ["unknown", "unknown", "unknown"],
  );
});

test("a legacy host stands in the way until another version replaces it, and again when it returns", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({ era: "modern" }) });
  const legacyEra = async () => (await answers(deck, "mock"))["legacy-era"];
  const old = await visit(deck, "mock", "editor", "1.0");
  await visit(deck, "mock", "agent", "3.0");
  await visit(deck, "mock", "agent", "3.0", { era: "modern" });
  assert.equal((await legacyEra()).can_drop, "no");
  assert.deepEqual(notes((await legacyEra()).would_break), ["editor 1.0: seen only with 2025-11-25"]);

  await visit(deck, "mock", "editor", "2.0", { era: "modern" });
  assert.equal((await legacyEra()).can_drop, "yes");
  assert.deepEqual(notes((await legacyEra()).others), [
    "editor 1.0: replaced by version 2.0",
    "agent 3.0: also speaks the modern era",
  ]);

  await old.toolNames();
  assert.equal((await legacyEra()).can_drop, "no");
});

test("a server that speaks only the legacy era cannot drop it", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() });
  await visit(deck, "mock", "editor", "2.0", { era: "modern" });
  const answer = (await answers(deck, "mock"))["legacy-era"];
  assert.deepEqual([answer.can_drop, answer.would_break], ["no", []]);
  assert.match(answer.reason, /the server does not yet/);
});

for (const [hostEra, serverEra] of ["legacy", "modern"].flatMap((era) => [
  [era, "legacy"],
  [era, "modern"],
])) {
  test(`declaring is told from being asked: ${hostEra} host, ${serverEra} server`, async (t) => {
    const deck = new Deck(t);
    deck.configure({ mock: deck.mock({ era: serverEra }) });
    const verdicts = async () => {
      const { roots, sampling } = await answers(deck, "mock");
      return [roots.can_drop, sampling.can_drop];
    };
    const capabilities = { roots: {}, sampling: {} };
    const host = await visit(deck, "mock", "editor", "1", { era: hostEra, capabilities });
    await visit(deck, "mock", "bystander", "1", { era: hostEra, capabilities: { roots: {} } });
    await visit(deck, "mock", "plain", "1", { era: hostEra });
    assert.deepEqual(await verdicts(), ["unknown", "unknown"]);

    await host.text("echo", { text: "a call that asks nothing" });
    assert.deepEqual(await verdicts(), ["yes", "yes"]);

    await converse(host, "ask", { rounds: [[ROOTS]] }, () => ({ roots: [] }));
    assert.deepEqual(await verdicts(), ["no", "yes"]);
    assert.deepEqual(notes((await answers(deck, "mock")).roots.would_break), [
      "editor 1: the server asked it for roots",
      "bystander 1: declares roots, not asked yet",
    ]);

    await converse(host, "ask", { rounds: [[SAMPLE]] }, () => ({ model: "m" }));
    assert.deepEqual(await verdicts(), ["no", "no"]);
  });
}

test("what hosts say of themselves is bounded, redacted and harmless to the terminal", async (t) => {
  const secret = "correct-horse-battery-staple";
  const deck = new Deck(t);
  deck.env.API_TOKEN = secret;
  deck.configure({ mock: deck.mock({ era: "modern" }, { env: { API_TOKEN: "${env:API_TOKEN}" } }) });
  const host = await visit(deck, "mock", "first", "1", { era: "modern" });
  for (let number = 0; number < 100; number++) {
    host.info = { name: `host-${number}`, version: "1" };
    await host.toolNames();
  }
  host.info = { name: `\u001b[31m${secret}`, version: "9".repeat(10_000) };
  host.capabilities = { [secret]: {}, extensions: { [secret]: {} } };
  await host.toolNames();

  const { hosts } = await deck.json("support");
  assert.equal(hosts.length, 64);
  assert.equal(hosts[0].version.length, 100);
  const { stdout } = await deck.run(["support"]);
  assert.ok(!stdout.includes("\u001b") && !stdout.includes(secret));
  await deck.json("daemon", "stop");
  assert.deepEqual(deck.filesWith(secret), []);
});
