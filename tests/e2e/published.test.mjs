// Published servers, the official clients and a real host, with mcpdeck in between.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { HOSTS, connectClient } from "../support/clients.mjs";
import { Deck } from "../support/deck.mjs";
import { allGone } from "../support/processes.mjs";
import { EVERYTHING, FILESYSTEM, TIME, installed, script } from "../support/programs.mjs";

const EVERYTHING_OVER_HTTP = {
  ...script(EVERYTHING, "streamableHttp"),
  env: { PORT: "${port}" },
  url: "http://127.0.0.1:${port}/mcp",
};

async function useEverything(client) {
  assert.ok((await client.listTools()).tools.some((tool) => tool.name === "get-sum"));
  assert.equal(await client.text("echo", { message: "héllo 世界" }), "Echo: héllo 世界");

  const [{ uri }] = (await client.listResources()).resources;
  assert.equal((await client.readResource({ uri })).contents[0].uri, uri);

  const prompt = await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } });
  assert.match(prompt.messages[0].content.text, /Oslo/);
  const ref = { type: "ref/prompt", name: "completable-prompt" };
  const { completion } = await client.complete({ ref, argument: { name: "department", value: "Eng" } });
  assert.deepEqual(completion.values, ["Engineering"]);

  const steps = [];
  const onprogress = ({ progress }) => steps.push(progress);
  await client.call("trigger-long-running-operation", { duration: 0.6, steps: 3 }, { onprogress });
  // A client may drop the last one, which arrives together with the answer.
  assert.deepEqual(steps.slice(0, 2), [1, 2]);
}

for (const host of HOSTS) {
  const by = `a ${host.era} client on the ${host.door} door`;

  test(`server-everything serves ${by}`, async (t) => {
    const deck = new Deck(t).configure({ everything: script(EVERYTHING, "stdio") });
    await useEverything(await connectClient(deck, "everything", host));
    assert.equal((await deck.server("everything")).era, "legacy");
    assert.deepEqual((await deck.metrics("everything")).echo.clients, { [`${host.era}-${host.door}`]: 1 });
  });

  test(`server-everything as a local HTTP server serves ${by}`, async (t) => {
    const deck = new Deck(t).configure({ everything: EVERYTHING_OVER_HTTP });
    await useEverything(await connectClient(deck, "everything", host));
  });

  test(`server-filesystem serves ${by}`, async (t) => {
    const deck = new Deck(t);
    const folder = deck.folder("my files");
    deck.configure({ files: script(FILESYSTEM, folder) });
    const client = await connectClient(deck, "files", host);
    await client.listTools();
    await client.call("write_file", { path: join(folder, "a.txt"), content: "one\ntwo" });
    assert.equal(await client.text("read_text_file", { path: join(folder, "a.txt") }), "one\ntwo");
    assert.equal((await client.call("read_text_file", { path: deck.configFile })).isError, true);
  });

  test(`mcp-server-time serves ${by}`, async (t) => {
    const deck = new Deck(t).configure({ time: { command: TIME } });
    const client = await connectClient(deck, "time", host);
    await client.listTools();
    const args = { source_timezone: "UTC", time: "12:00", target_timezone: "Asia/Tokyo" };
    assert.match(JSON.parse(await client.text("convert_time", args)).target.datetime, /T21:00:00\+09:00$/);
    assert.equal((await deck.server("time")).era, "modern");
    assert.equal((await deck.warnings("time"))["legacy-era"], undefined);
  });

  test(`the bundled notes server serves ${by}`, async (t) => {
    const deck = new Deck(t);
    await deck.json("add", "notes", "--bundled");
    await deck.call("notes", "add_note", { title: "Lunch", text: "Dumplings on Friday" });
    const client = await connectClient(deck, "notes", host);
    await client.listTools();
    assert.match(await client.text("search_notes", { query: "dumplings" }), /Lunch/);
    assert.equal((await deck.pids("notes")).length, 1);
    assert.deepEqual(await deck.warnings("notes"), {});
  });
}

test("a local HTTP server is one process for all hosts, and is warned of if others could call it", async (t) => {
  const deck = new Deck(t).configure({ everything: EVERYTHING_OVER_HTTP });
  const clients = await Promise.all(HOSTS.map((host) => connectClient(deck, "everything", host)));
  for (const client of clients) assert.equal(await client.text("echo", { message: "x" }), "Echo: x");
  const pids = await deck.pids("everything");
  assert.equal(pids.length, 1);
  assert.deepEqual(Object.keys(await deck.warnings("everything")), [
    "beyond-loopback",
    "legacy-era",
    "local-origin",
    "logging",
  ]);

  await deck.json("restart", "everything");
  await allGone(pids, 0);
  for (const client of clients) assert.equal(await client.text("echo", { message: "y" }), "Echo: y");
  assert.equal((await deck.pids("everything")).length, 1);
});

test("Claude Code connects through `mcpdeck connect` to servers of both eras", async (t) => {
  const deck = new Deck(t);
  const mcpServers = {};
  for (const args of [
    ["notes", "--bundled"],
    ["everything", "--", process.execPath, EVERYTHING, "stdio"],
  ]) {
    const { stdout } = await deck.run(["add", ...args]);
    Object.assign(mcpServers, JSON.parse(stdout.slice(stdout.indexOf("{"))).mcpServers);
  }
  await deck.json("daemon", "stop");
  const projects = { [deck.home]: { hasTrustDialogAccepted: true } };
  writeFileSync(join(deck.home, ".claude.json"), JSON.stringify({ mcpServers, projects }));

  const quiet = {
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  // The entry that `add` printed must be enough to find this deck.
  const env = { ...deck.env, ...quiet, MCPDECK_HOME: undefined };
  for (const source of ["a start", "the catalog"]) {
    const { stdout } = await promisify(execFile)(installed(".bin/claude"), ["mcp", "list"], {
      env,
      cwd: deck.home,
    });
    assert.match(stdout, /^notes: .* Connected$/m, source);
    assert.match(stdout, /^everything: .* Connected$/m, source);
  }
  assert.equal((await deck.server("everything")).era, "legacy");
});
