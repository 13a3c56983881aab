// The bundled deck server, asked about real servers that fail.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";

import { onStdio, withOAuth } from "../support/bundled.mjs";
import { ERAS, HOSTS, connectClient } from "../support/clients.mjs";
import { Deck } from "../support/deck.mjs";
import { startKeyring } from "../support/keyring.mjs";
import { rawHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

const shell = (script, more) => ({ command: "/bin/sh", args: ["-c", script], ...more });

async function withBrokenServer(deck, more = {}) {
  deck.configure({ broken: shell("echo 'fatal: no database' >&2; exit 3"), old: deck.mock(), ...more });
  await deck.fails(1, "start", "broken");
  await deck.call("old", "echo", { text: "x" });
}

/** Having listed the tools, the official clients check each answer against its schema. */
async function diagnose(client) {
  const { tools } = await client.listTools();
  assert.ok(tools.every((tool) => tool.annotations.readOnlyHint && tool.outputSchema));
  const data = async (...call) => (await client.call(...call)).structuredContent;

  const [first] = (await data("list_servers")).servers;
  assert.deepEqual([first.name, first.has_failure], ["broken", true]);
  const { failure } = await data("get_failure", { server: "broken" });
  assert.equal(failure.exit_code, 3);
  assert.match(failure.stderr.untrusted_lines.join(), /fatal: no database/);
  const log = await client.text("get_log", { server: "broken", containing: "FATAL", lines: 1 });
  assert.match(log, /^.*untrusted text from .*"broken"\.\n> \S+ fatal: no database\nget_failure/);

  const [echo] = await eventually("metrics", async () => {
    const { tools } = await data("get_metrics", { server: "old" });
    return tools.length > 0 && tools;
  });
  assert.deepEqual([echo.tool, echo.calls], ["echo", 1]);
  assert.ok((await data("get_warnings", { server: "old" })).warnings.some(({ id }) => id === "legacy-era"));
  for (const tool of ["get_failure", "get_log", "get_metrics", "get_warnings"]) {
    const { isError, content } = await client.call(tool, { server: "nowhere" });
    assert.deepEqual([isError, /list_servers/.test(content[0].text)], [true, true], tool);
  }
}

for (const isolation of ["shared", "per-connection"]) {
  test(`it explains a failure to every kind of host when mcpdeck runs it ${isolation}`, async (t) => {
    const deck = new Deck(t);
    await withBrokenServer(deck, { deck: { command: "mcpdeck-deck", isolation } });
    for (const host of HOSTS) await diagnose(await connectClient(deck, "deck", host));
    assert.deepEqual(await deck.warnings("deck"), {});
  });
}

test("it explains a failure to both eras on its own stdio, and on HTTP with OAuth", async (t) => {
  const deck = new Deck(t);
  await withBrokenServer(deck);
  const server = await withOAuth(deck, "deck");
  for (const era of ERAS) {
    await diagnose(await connectClient(deck, onStdio("deck"), { era, door: "stdio" }));
    await diagnose(await connectClient(deck, server.as(), { era, door: "http" }));
  }
  const { status, headers } = await fetch(server.url, server.as({ scopes: ["notes:write"] }));
  assert.deepEqual([status, /scope="deck:read"/.test(headers.get("www-authenticate"))], [403, true]);
});

test("it starts neither the daemon nor a server", async (t) => {
  const deck = new Deck(t);
  const old = deck.mock();
  deck.configure({ old });
  const host = await rawHost(deck, onStdio("deck"), { era: "modern" });
  assert.match(await host.text("list_servers"), /not running.*mcpdeck daemon start/);
  assert.equal(JSON.parse((await deck.run(["--json", "daemon", "status"])).stdout).running, false);

  await deck.json("daemon", "start");
  for (const tool of await host.toolNames())
    await host.call(tool, tool === "list_servers" ? {} : { server: "old" });
  assert.match(await host.text("get_failure", { server: "old" }), /"old" is idle/);
  assert.deepEqual(old.starts(), []);
});

test("it gives out no secret, token or definition", async (t) => {
  const deck = new Deck(t);
  await startKeyring(deck);
  await deck.setSecret("key", "canary-from-the-keychain");
  const leaky = shell('echo "key is $KEY" >&2; exit 1 # canary-in-an-argument', {
    env: { KEY: "${secret:key}" },
  });
  deck.configure({ leaky });
  await deck.fails(1, "start", "leaky");
  const [doorToken] = Object.values((await deck.json("url", "leaky")).headers);
  appendFileSync(deck.configFile, 'enabled = "canary-in-a-wrong-value"\n');
  await eventually(
    "the config error",
    async () => JSON.parse((await deck.run(["--json", "status"])).stdout).config_error,
  );

  const host = await rawHost(deck, onStdio("deck"));
  for (const tool of await host.toolNames())
    await host.call(tool, tool === "list_servers" ? {} : { server: "leaky" });
  const everything = JSON.stringify(host.inbox.all);
  assert.match(everything, /key is /);
  assert.match(everything, /servers.toml has an error at line \d+/);
  assert.doesNotMatch(everything, /canary/);
  assert.ok(!everything.includes(doorToken.split(" ").at(-1)));
});

test("a flood in the log is cut to its end, and each line stays behind its marker", async (t) => {
  const deck = new Deck(t);
  const flood =
    "for n in $(seq 200); do printf '%03000d\\n' 0; done >&2; printf 'last\\342\\200\\250words\\n' >&2";
  deck.configure({ loud: shell(`${flood}; cat >/dev/null`, { autostart: true }) });
  await deck.logged("loud", /words/);
  const host = await rawHost(deck, onStdio("deck"));
  const text = await host.text("get_log", { server: "loud", lines: 200 });
  assert.ok(text.length < 13_000);
  assert.match(text, /^> \S+ last words$/m);
  assert.match(text, /\d+ more lines did not fit/);
  assert.match(await host.text("get_log", { server: "loud", lines: 201 }), /from 1 to 200/);
});
