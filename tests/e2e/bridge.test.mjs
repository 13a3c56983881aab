// What differs between eras and revisions, other than questions and subscriptions.

import assert from "node:assert/strict";
import { test } from "node:test";

import { DOORS, ERAS } from "../support/clients.mjs";
import { Deck } from "../support/deck.mjs";
import { allGone, isAlive } from "../support/processes.mjs";
import { META, rawHost } from "../support/raw-host.mjs";

const TRACE = {
  traceparent: "00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01",
  tracestate: "a=1",
  baggage: "user=me",
};

test("each host of a shared legacy server gets the log levels that it asked for", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({ capabilities: { logging: {} } }, { isolation: "shared" });
  deck.configure({ mock });
  const heard = async (host, _meta) => {
    const before = host.inbox.all.length;
    await host.text("log", { levels: ["debug", "warning", "error"] }, { _meta });
    return host.inbox.all.slice(before).flatMap((message) => message.params?.level ?? []);
  };
  const [old, recent] = [
    await rawHost(deck, "mock"),
    await rawHost(deck, "mock", { era: "modern", door: "http" }),
  ];
  assert.equal((await old.request("logging/setLevel", { level: "loud" })).error.code, -32602);
  await old.request("logging/setLevel", { level: "error" });
  assert.deepEqual(await heard(recent), []);
  assert.deepEqual(await heard(recent, { [`${META}logLevel`]: "debug" }), ["debug", "warning", "error"]);
  assert.deepEqual(await heard(old), ["error"]);
  assert.deepEqual(
    mock.received("logging/setLevel").map(({ params }) => params.level),
    ["error", "debug"],
  );
});

test("a legacy host's level, name and capabilities go with each request to a modern server", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({ era: "modern", capabilities: { logging: {} } });
  deck.configure({ mock });
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const host = await rawHost(deck, "mock", {
    name: "old",
    capabilities: { roots: { listChanged: true }, tasks: {}, extensions },
  });
  await host.request("logging/setLevel", { level: "warning" });
  const { result } = await host.call("log", { levels: ["error"] });
  assert.deepEqual(result, { content: [{ type: "text", text: "logged" }] });
  assert.equal(host.seen("notifications/message").length, 1);
  assert.deepEqual(mock.received("tools/call")[0].params._meta, {
    [`${META}protocolVersion`]: "2026-07-28",
    [`${META}clientInfo`]: { name: "old", version: "1" },
    [`${META}clientCapabilities`]: { roots: {}, extensions },
    [`${META}logLevel`]: "warning",
  });
});

test("a legacy server's results and errors take the modern form, and its extensions pass", async (t) => {
  const deck = new Deck(t);
  const extensions = { "com.example/unknown": { setting: 1 } };
  const mock = deck.mock({ capabilities: { extensions, tasks: { list: {} } } });
  deck.configure({ mock });
  const host = await rawHost(deck, "mock", { era: "modern", capabilities: { extensions } });
  const { capabilities } = (await host.request("server/discover")).result;
  assert.deepEqual([capabilities.extensions, capabilities.tasks], [extensions, undefined]);
  assert.deepEqual(mock.received("initialize")[0].params.capabilities, { extensions });

  assert.deepEqual((await host.request("resources/read", { uri: "mock:a" })).result, {
    contents: [{ uri: "mock:a", text: "A" }],
    resultType: "complete",
    ttlMs: 0,
    cacheScope: "private",
    _meta: { [`${META}serverInfo`]: { name: "mock", version: "1" } },
  });
  for (const [code, expected] of [
    [-32002, -32602],
    [-32021, -32603],
    [-32001, -32001],
    [7, 7],
  ]) {
    assert.equal((await host.call("error", { error: { code, message: "no" } })).error.code, expected);
  }
});

test("content that a host's revision lacks comes in the nearest form that it has", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({ era: "modern" }) });
  const audio = { type: "audio", mimeType: "audio/wav", data: "AAAA" };
  const link = { type: "resource_link", name: "a", uri: "mock:a" };
  const linkAsText = { type: "text", text: "Resource a: mock:a" };
  const listAsText = { type: "text", text: "[1,2]" };
  const expected = {
    "2025-06-18": [audio, link, listAsText],
    "2025-03-26": [audio, linkAsText, listAsText],
    "2024-11-05": [
      { type: "resource", resource: { uri: "audio:inline", mimeType: "audio/wav", blob: "AAAA" } },
      linkAsText,
      listAsText,
    ],
  };
  for (const [version, content] of Object.entries(expected)) {
    const host = await rawHost(deck, "mock", { version });
    assert.deepEqual(
      (await host.call("result", { result: { content: [audio, link], structuredContent: [1, 2] } })).result,
      { content },
    );
  }
});

for (const era of ERAS) {
  test(`a batch of 2025-03-26 reaches a ${era} server as single requests`, async (t) => {
    const deck = new Deck(t);
    deck.configure({ mock: deck.mock({ era }) });
    const batchOf = (host) =>
      ["a", "b"].map((text) => host.message("tools/call", { name: "echo", arguments: { text } }, text));
    const summary = (answers) =>
      answers.map(({ id, result, error }) => [id, result?.content[0].text ?? error.code]);
    for (const [version, expected] of [
      [
        "2025-03-26",
        [
          ["a", "a"],
          ["b", "b"],
        ],
      ],
      [
        "2025-06-18",
        [
          ["a", -32600],
          ["b", -32600],
        ],
      ],
    ]) {
      const host = await rawHost(deck, "mock", { version });
      host.send(batchOf(host));
      assert.deepEqual(summary(await host.inbox.take(Array.isArray)), expected);
    }
    const host = await rawHost(deck, "mock", { version: "2025-03-26", door: "http" });
    await host.send(batchOf(host));
    assert.deepEqual(summary([await host.answerTo("a"), await host.answerTo("b")]), [
      ["a", "a"],
      ["b", "b"],
    ]);
  });
}

test("trace context goes on: from `_meta` or headers, into `_meta` and headers", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({ http: "streamable" });
  deck.configure({ mock });
  const traceIn = (fields) => Object.fromEntries(Object.keys(TRACE).map((key) => [key, fields[key]]));
  for (const door of DOORS) {
    const host = await rawHost(deck, "mock", { era: "modern", door });
    const call = host.message("tools/call", {
      name: "echo",
      arguments: { text: door },
      ...(door === "stdio" && { _meta: TRACE }),
    });
    host.send(call, TRACE);
    await host.answerTo(call.id);
    const { line, headers } = mock.journal().findLast((entry) => entry.line?.includes("tools/call"));
    assert.deepEqual([JSON.parse(line).params._meta, traceIn(headers)], [TRACE, TRACE]);
    assert.equal(headers.authorization, undefined, "the door's token stays here");
  }
});

test("a task keeps its instance from being idle, and is one record from its call to its end", async (t) => {
  const deck = new Deck(t);
  const [mock, clock] = [
    deck.mock({ era: "modern" }, { idle_stop: "200ms" }),
    deck.mock({}, { idle_stop: "600ms" }),
  ];
  deck.configure({ mock, clock });
  const host = await rawHost(deck, "mock", {
    era: "modern",
    door: "http",
    capabilities: { extensions: { [`${META}tasks`]: {} } },
  });
  const { taskId } = (await host.call("begin_task")).result;
  await deck.call("clock", "echo", { text: "tick" });
  await allGone(clock.starts());
  assert.deepEqual([isAlive(mock.starts().at(-1)), await deck.metrics("mock")], [true, {}]);

  for (const report of [
    { status: "input_required" },
    { status: "completed", result: { content: [], isError: true } },
  ]) {
    await host.call("end_task", { report });
    assert.equal((await host.request("tasks/get", { taskId })).result.status, report.status);
  }
  const { calls, tool_errors, input_required, p50_ms } = (await deck.metrics("mock")).begin_task;
  assert.deepEqual([calls, tool_errors, input_required, p50_ms > 600], [1, 1, 1, true]);
  await allGone(mock.starts());
});

test("a modern server's log goes to the one call that asked for it, whatever else is in flight", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({ era: "modern" }) });
  const host = await rawHost(deck, "mock", { era: "modern", door: "http" });
  host.begin("tools/call", { name: "wait", _meta: { progressToken: 1 } });
  await host.next("notifications/progress");
  await host.text("log", { levels: ["error"] }, { _meta: { [`${META}logLevel`]: "info" } });
  assert.equal(host.seen("notifications/message").length, 1);
});
