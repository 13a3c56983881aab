// What definitions cost: for each tool, server and host.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { hostFile } from "../support/hosts.mjs";
import { ECHO, INSTRUCTIONS, READ_FILE, listing } from "../support/listing.mjs";
import { peakMemoryMiB } from "../support/processes.mjs";
import { rawHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

const reachesTotal = (deck, name, total) =>
  eventually(`${name} to cost ${total}`, async () => (await deck.server(name)).tokens?.total === total);

/** Each child that the daemon has waited for adds its page faults to this. */
const faultsOfChildren = (pid) => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ")[8];

test("a named server is started and counted, outside the daemon, and the count outlasts it", async (t) => {
  const deck = new Deck(t);
  const files = listing(deck, "files", { tools: [ECHO, READ_FILE], instructions: INSTRUCTIONS });
  deck.configure({ files, broken: { command: "no-such-program" } });
  assert.deepEqual((await deck.json("tokens")).servers[0], { server: "files", cost: null });
  assert.deepEqual([(await deck.server("files")).state, (await deck.server("files")).tokens], ["idle", null]);
  const memoryBefore = peakMemoryMiB(await deck.daemonPid());

  const tools = [
    { name: "echo", tokens: 19 },
    { name: "read_file", tokens: 41 },
  ];
  const cost = { tokenizer: "o200k_base", total: 65, instructions: 5, tools };
  assert.deepEqual((await deck.json("tokens", "files")).servers, [{ server: "files", cost }]);
  assert.ok(peakMemoryMiB(await deck.daemonPid()) - memoryBefore < 15);
  const { stdout } = await deck.run(["tokens", "files"]);
  assert.match(
    stdout,
    /o200k_base[^]*files +65 +2 +read_file \(41\)[^]*read_file +41\necho +19\n\(instructions\) +5/,
  );
  assert.match((await deck.run(["status"])).stdout, /TOKENS[^]*files .* 2 +65 [^]*o200k_base/);

  await deck.json("daemon", "stop");
  assert.deepEqual((await deck.json("tokens", "files")).servers[0].cost, cost);
  const { state, tokens } = await deck.server("files");
  assert.deepEqual([state, tokens], ["idle", { tokenizer: "o200k_base", total: 65 }]);

  assert.match(await deck.fails(1, "tokens", "broken"), /no-such-program/);
  await deck.fails(2, "tokens", "nobody");
});

test("the count follows the definitions, and known ones start no helper", async (t) => {
  const deck = new Deck(t);
  const files = listing(deck, "files", { tools: [ECHO] }, { isolation: "shared" });
  deck.configure({ files });
  await (await rawHost(deck, "files")).toolNames();
  await reachesTotal(deck, "files", 19);
  const daemon = await deck.daemonPid();
  const afterOne = faultsOfChildren(daemon);

  files.offer({ tools: [ECHO, READ_FILE] });
  await reachesTotal(deck, "files", 60);
  const afterTwo = faultsOfChildren(daemon);
  assert.notEqual(afterTwo, afterOne);

  files.offer({ tools: [ECHO] });
  await reachesTotal(deck, "files", 19);
  assert.equal(faultsOfChildren(daemon), afterTwo);

  deck.configure({ files: listing(deck, "other", { tools: [READ_FILE] }, { enabled: false }) });
  assert.equal((await deck.server("files")).tokens, null);
});

test("a host pays for the servers that it gets", async (t) => {
  const deck = new Deck(t);
  deck.configure({
    small: listing(deck, "small", { tools: [ECHO] }),
    large: listing(deck, "large", { tools: [READ_FILE] }, { hosts: ["cursor"] }),
    unstarted: listing(deck, "unstarted", { tools: [ECHO] }, { hosts: ["claude-code"] }),
  });
  hostFile(deck, ".cursor/mcp.json", {});
  hostFile(deck, ".claude.json", {});
  const bills = async (...name) =>
    Object.fromEntries(
      (await deck.json("tokens", ...name)).hosts.map(({ host, total, from_traffic, servers }) => [
        host,
        [total, from_traffic, servers.map(({ server, tokens }) => `${server} ${tokens}`)],
      ]),
    );
  assert.deepEqual(await bills(), {});

  await deck.json("hosts", "sync");
  await (await rawHost(deck, "small", { name: "cursor-vscode" })).toolNames();
  await (await rawHost(deck, "large", { name: "home-made" })).toolNames();
  assert.deepEqual(await bills(), {
    "claude-code": [19, false, ["small 19", "unstarted null"]],
    cursor: [60, false, ["small 19", "large 41"]],
    "home-made": [41, true, ["large 41"]],
  });
  assert.deepEqual(Object.keys(await bills("large")), ["cursor", "home-made"]);
  assert.match(
    (await deck.run(["tokens"])).stdout,
    /claude-code +19\+ +config +small \(19\), unstarted \(not/,
  );
});

test("a secret in a tool's name is not kept with its count", async (t) => {
  const secret = "correct-horse-battery-staple";
  const deck = new Deck(t);
  deck.env.API_TOKEN = secret;
  const settings = { env: { API_TOKEN: "${env:API_TOKEN}" } };
  deck.configure({ leaky: listing(deck, "leaky", { tools: [{ ...ECHO, name: secret }] }, settings) });
  const report = await deck.json("tokens", "leaky");
  assert.equal(report.servers[0].cost.tools.length, 1);
  assert.ok(!JSON.stringify(report).includes(secret));
  await deck.json("daemon", "stop");
  assert.deepEqual(deck.filesWith(secret), []);
});
