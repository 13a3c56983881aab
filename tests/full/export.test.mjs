// The queries of docs/export.md, on metrics exported to a real VictoriaMetrics.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { EVERYTHING, receiverProgram, script } from "../support/programs.mjs";
import { rawHost } from "../support/raw-host.mjs";
import { eventually, linesOf } from "../support/wait.mjs";

const DOC = readFileSync(new URL("../../docs/export.md", import.meta.url), "utf8");
const example = (language) => DOC.split(`\`\`\`${language}\n`)[1].split("\n```")[0];
const [CALLS, PERCENTILE] = example("promql").split("\n");
const everything = script(EVERYTHING);

async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Gives its log once that matches `ready`. */
async function start(deck, name, args, ready) {
  const child = spawn(receiverProgram(name), args, { env: deck.env, stdio: ["ignore", "ignore", "pipe"] });
  const [log, ended] = [linesOf(child.stderr), once(child, "exit")];
  deck.onClose(() => {
    child.kill("SIGKILL");
    return ended;
  });
  await log.take((line) => ready.test(line));
  return log;
}

async function startStore(deck) {
  const address = await freeAddress();
  const flags = [
    `-storageDataPath=${deck.folder("data")}`,
    `-httpListenAddr=${address}`,
    "-opentelemetry.usePrometheusNaming",
    "-search.latencyOffset=0s",
    "-search.disableCache",
  ];
  await start(deck, "victoria-metrics", flags, /start(ing|ed) server at/);
  const ask = async (query) =>
    (await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json()).data
      .result;
  /** The values of a query, smallest first, once there are that many. */
  const values = (query, count) =>
    eventually(query, async () => {
      const found = (await ask(query)).map(({ value }) => Number(value[1])).filter(Number.isFinite);
      return found.length === count && found.sort((a, b) => a - b);
    });
  return { address, values };
}

async function assertAllTaken(deck) {
  for (const { last_error, dropped } of (await deck.json("export", "status")).signals)
    assert.deepEqual([last_error, dropped], [null, 0]);
}

test("VictoriaMetrics tells two machines apart, and counts each one's first calls", async (t) => {
  const decks = [new Deck(t), new Deck(t)];
  const store = await startStore(new Deck(t));
  const endpoint = `http://${store.address}/opentelemetry`;
  for (const [index, deck] of decks.entries()) {
    deck.configure({ everything }, { export: { endpoint, signals: ["metrics"], interval: "1s" } });
    const host = await rawHost(deck, "everything", { name: "editor" });
    for (let call = 0; call < 1 + 4 * index; call++) await host.text("echo", { message: "hi" });
  }
  const counts =
    'mcp_server_operation_duration_seconds_count{service_name="mcpdeck",os_type="linux",mcpdeck_client_name="editor",gen_ai_tool_name="echo"}';
  await store.values(`${counts} == 5 or ${counts} == 1`, 2);
  const [few, many] = await store.values(CALLS, 2);
  assert.ok(few >= 1 && many >= 5, `${few}, ${many}`);
  for (const seconds of await store.values(PERCENTILE, 1))
    assert.ok(seconds > 0 && seconds < 300, `${seconds}`);
  for (const deck of decks) await assertAllTaken(deck);

  decks[0].configure({}, { export: { endpoint } });
  const { stdout } = await decks[0].run(["export", "test"]);
  assert.match(stdout, /^traces: .*HTTP 400.*unsupported path.*\nmetrics: the receiver took it/);
  assert.deepEqual(await store.values("mcpdeck_export_test", 1), [1]);
});
