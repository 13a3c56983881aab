// Who may use the HTTP door, where it listens, and the transport rules of both eras.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { allGone } from "../support/processes.mjs";
import { rawHost, silentHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

const MODERN_HTTP = { era: "modern", door: "http" };

/** `fetch` does not let a test set Host. */
async function statusOf(url, headers) {
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "t", version: "1" } };
  const post = request(url, { method: "POST", headers, agent: false });
  post.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }));
  const [response] = await once(post, "response");
  return response.resume().statusCode;
}

test("a foreign Host or Origin gets 403, a wrong token 401, and neither starts the server", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock();
  deck.configure({ mock, other: deck.mock() });
  const { url, headers } = await deck.json("url", "mock");
  const { port } = new URL(url);
  const foreign = [
    { host: "rebound.example" },
    { host: `127.0.0.1.example:${port}` },
    { origin: "https://site.example" },
    { origin: "http://localhost:1" },
    { origin: "null" },
  ];
  for (const header of foreign)
    assert.equal(await statusOf(url, { ...headers, ...header }), 403, JSON.stringify(header));
  for (const wrong of [{}, { authorization: "Bearer " }, (await deck.json("url", "other")).headers])
    assert.equal(await statusOf(url, wrong), 401);
  assert.equal(await statusOf(`${url}x`, headers), 404);
  assert.deepEqual(mock.starts(), []);
  assert.equal(
    await statusOf(url, { ...headers, host: `localhost:${port}`, origin: `http://localhost:${port}` }),
    200,
  );

  const listening = readFileSync("/proc/net/tcp", "utf8").match(
    new RegExp(`(\\w+):0*${Number(port).toString(16)} 0+:0000 0A`, "i"),
  );
  assert.equal(listening[1], "0100007F");
});

test('with auth = "none" no token is needed, and Origin is still checked', async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() }, { http: { auth: "none" } });
  const { url, headers } = await deck.json("url", "mock");
  assert.deepEqual(
    [headers, await statusOf(url, {}), await statusOf(url, { origin: "https://site.example" })],
    [{}, 200, 403],
  );
});

test("address and token outlast the daemon, and a replaced token ends its sessions", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() });
  const endpoint = await deck.json("url", "mock");
  await deck.json("daemon", "stop");
  assert.deepEqual(await deck.json("url", "mock"), endpoint);
  const files = deck.filesWith(endpoint.headers.Authorization.slice("Bearer ".length));
  assert.deepEqual(files, [join(deck.dir, "http-tokens.json")]);
  assert.equal(statSync(files[0]).mode & 0o777, 0o600);

  const { pid } = JSON.parse(await (await rawHost(deck, "mock", { door: "http" })).text("about"));
  const { url, headers } = await deck.json("url", "mock", "--rotate");
  assert.deepEqual([await statusOf(url, endpoint.headers), await statusOf(url, headers)], [401, 200]);
  await allGone([pid]);
});

test("a port that is taken is reported and never swapped, and stdio hosts still work", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() });
  const { url } = await deck.json("url", "mock");
  await deck.json("daemon", "stop");
  const holder = createServer().listen(new URL(url).port, "127.0.0.1");
  deck.onClose(() => holder.close());
  await once(holder, "listening");

  assert.match(
    await deck.fails(1, "url", "mock"),
    new RegExp(`cannot listen on port ${new URL(url).port}.*\\[http\\]`),
  );
  assert.match((await deck.json("status")).problems[0], /cannot listen/);
  assert.equal(await (await rawHost(deck, "mock")).text("echo", { text: "fine" }), "fine");
  await once(holder.close(), "close");
  assert.equal((await deck.json("url", "mock")).url, url);
});

test("modern headers must match the body, or the server never sees the call", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock();
  deck.configure({ mock });
  const host = await silentHost(deck, "mock", MODERN_HTTP);
  const post = async (headers, args = { text: "hi", region: "süd" }) => {
    const message = host.message("tools/call", { name: "echo", arguments: args });
    const response = await host.send(message, headers);
    return [response.status, (await host.answerTo(message.id)).error?.code];
  };
  const region = { "mcp-param-region": `=?base64?${Buffer.from("süd").toString("base64")}?=` };
  const wrong = [
    { ...region, "mcp-name": "fail" },
    { ...region, "mcp-method": "tools/list" },
    { ...region, "mcp-protocol-version": "2025-11-25" },
    { "mcp-param-region": "north" },
    { "mcp-param-region": "=?base64?*?=" },
    {},
  ];
  for (const headers of wrong) assert.deepEqual(await post(headers), [400, -32020], JSON.stringify(headers));
  assert.deepEqual(mock.received("tools/call"), []);
  assert.deepEqual(await post({ ...region, "mcp-name": "=?base64?ZWNobw==?=" }), [200, undefined]);
  assert.deepEqual(await post({}, { text: "hi", region: null }), [200, undefined]);

  assert.equal((await host.send(host.message("no/such"))).status, 404);
  assert.deepEqual(
    [(await host.openStream()).status, (await host.close()).status, host.session],
    [405, 405, null],
  );
});

test("a silent call becomes a stream that is kept alive", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() });
  const host = await silentHost(deck, "mock", MODERN_HTTP);
  const response = await host.send(host.message("tools/call", { name: "wait" }));
  assert.deepEqual(
    [response.headers.get("content-type"), response.headers.get("x-accel-buffering")],
    ["text/event-stream", "no"],
  );
  await host.inbox.take((message) => message.comment);
});

test("a legacy session owns its process until DELETE, and a disconnect cancels nothing", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock();
  deck.configure({ mock, other: deck.mock() }, { http: { auth: "none" } });
  const host = await rawHost(deck, "mock", { door: "http" });
  const id = host.begin("tools/call", {
    name: "wait",
    arguments: { until: join(deck.root, "go") },
    _meta: { progressToken: 1 },
  });
  await host.next("notifications/progress");
  host.disconnect(id);
  await host.text("echo", { text: "still here" });
  deck.folder("go");
  const { disconnects } = await eventually("the call's end", async () => (await deck.metrics("mock")).wait);
  assert.deepEqual([disconnects, mock.received("notifications/cancelled")], [0, []]);

  const stranger = await silentHost(deck, "other", { door: "http" });
  assert.equal((await stranger.send(stranger.message("ping"))).status, 400);
  stranger.session = host.session;
  assert.equal((await stranger.send(stranger.message("ping"))).status, 404);
  assert.equal((await host.send(host.message("ping"), { "mcp-protocol-version": "1999-01-01" })).status, 400);

  assert.equal((await host.close()).status, 200);
  await allGone(mock.starts());
  assert.equal((await host.send(host.message("ping"))).status, 404);
});

test("headers are checked against the tools as they are now", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() });
  const host = await silentHost(deck, "mock", MODERN_HTTP);
  await host.text("add_tool", { name: "regional" });
  await eventually(
    "the new tool's header to be required",
    async () => (await host.call("regional", { region: "x" })).error.code === -32020,
  );
});
