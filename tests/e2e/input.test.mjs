// A server's questions to its host, across eras.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { DOORS, ERAS, HOSTS, connectClient } from "../support/clients.mjs";
import { Deck } from "../support/deck.mjs";
import { EVERYTHING, FILESYSTEM, script } from "../support/programs.mjs";
import { ALL_CAPABILITIES, ROOTS, SAMPLE, VISIT, converse, elicit } from "../support/questions.mjs";
import { rawHost } from "../support/raw-host.mjs";
import { Inbox, eventually } from "../support/wait.mjs";

const MODERN = { era: "modern", capabilities: ALL_CAPABILITIES };
const answersIn = ({ result }) => JSON.parse(result.content[0].text);

for (const serverEra of ERAS) {
  for (const kind of HOSTS) {
    test(`a ${serverEra} server asks a ${kind.era} host on the ${kind.door} door, over several rounds`, async (t) => {
      const deck = new Deck(t);
      const mock = deck.mock({ era: serverEra });
      deck.configure({ mock });
      const host = await rawHost(deck, "mock", { ...kind, capabilities: ALL_CAPABILITIES });
      const visit =
        serverEra === "legacy" ? { ...VISIT, params: { ...VISIT.params, elicitationId: "v" } } : VISIT;
      const asked = [];
      const reply = (request) => ({ to: asked.push(request) });
      const answer = await converse(
        host,
        "ask",
        { rounds: [[elicit("first"), SAMPLE], [ROOTS], [visit]] },
        reply,
      );

      assert.deepEqual(answersIn(answer), [{ to: 1 }, { to: 2 }, { to: 3 }, { to: 4 }]);
      assert.deepEqual(
        asked.slice(0, 2).map(({ params }) => params),
        [elicit("first").params, SAMPLE.params],
      );
      assert.equal("elicitationId" in asked[3].params, kind.era === "legacy");
      assert.equal(mock.received("tools/call").length, serverEra === "legacy" ? 1 : 4);
    });
  }
}

for (const [serverEra, era, code] of [
  ["legacy", "modern", -32021],
  ["modern", "legacy", -32600],
]) {
  test(`a ${era} host is asked only for what it declared`, async (t) => {
    const deck = new Deck(t);
    deck.configure({ mock: deck.mock({ era: serverEra }) });
    const host = await rawHost(deck, "mock", { era, capabilities: { elicitation: {} } });
    for (const [question, needed] of [
      [SAMPLE, { sampling: {} }],
      [VISIT, { elicitation: { url: {} } }],
    ]) {
      const { error } = await converse(host, "ask", { rounds: [[question]] }, assert.fail);
      assert.deepEqual([error.code, error.data.requiredCapabilities], [code, needed]);
    }
  });
}

test("a requestState works once, for its own caller and request", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock();
  deck.configure({ mock }, { http: { auth: "none" } });
  const [host, stranger] = await Promise.all(
    ["me", "other"].map((name) => rawHost(deck, "mock", { ...MODERN, door: "http", name })),
  );
  const args = { rounds: [[elicit("a"), elicit("b")]] };
  const { inputRequests, requestState } = (await host.call("ask", args)).result;
  const [first, second] = Object.keys(inputRequests);
  const retry = { requestState, inputResponses: { [first]: { n: 1 } } };

  const refused = [
    stranger.call("ask", args, retry),
    host.call("ask", { rounds: [] }, retry),
    host.call("echo", args, retry),
    host.call("ask", args, { ...retry, requestState: `${requestState}0` }),
    host.call("ask", args, { ...retry, requestState: "made up" }),
  ];
  for (const { error } of await Promise.all(refused)) assert.equal(error.code, -32602);

  const again = (await host.call("ask", args, retry)).result;
  assert.deepEqual(Object.keys(again.inputRequests), [second]);
  assert.equal((await host.call("ask", args, retry)).error.code, -32602);
  const last = await host.call("ask", args, {
    requestState: again.requestState,
    inputResponses: { [second]: { n: 2 } },
  });
  assert.deepEqual(answersIn(last), [{ n: 1 }, { n: 2 }]);
  assert.equal(mock.received("tools/call").length, 1);
  assert.deepEqual([(await deck.metrics("mock")).ask.input_required], [1]);
});

test("a parked call is cancelled when its host leaves, and fails on its retry if its server died", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({}, { isolation: "shared" });
  deck.configure({ mock, dying: deck.mock() });
  const args = { rounds: [[elicit("?")]] };
  const leaver = await rawHost(deck, "mock", MODERN);
  await leaver.call("ask", args);
  await leaver.close();
  await eventually("the cancellation", () => mock.received("notifications/cancelled").length === 1);

  const host = await rawHost(deck, "dying", MODERN);
  const { requestState } = (await host.call("ask", args)).result;
  await host.call("crash");
  assert.match((await host.call("ask", args, { requestState })).error.message, /exited with status 7/);
});

test("with several possible owners a question is refused, with a warning", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({}, { isolation: "shared" }) });
  const [asker, bystander] = await Promise.all(
    [1, 2].map(() => rawHost(deck, "mock", { capabilities: ALL_CAPABILITIES })),
  );
  bystander.begin("tools/call", { name: "wait", _meta: { progressToken: 1 } });
  await bystander.next("notifications/progress");
  const [{ refused }] = answersIn(
    await converse(asker, "ask", { rounds: [[elicit("whose?")]] }, assert.fail),
  );
  assert.match(refused.message, /cannot tell which host/);
  assert.deepEqual(bystander.seen("elicitation/create"), []);
  assert.match((await deck.warnings("mock"))["unclear-owner"].replacement, /per-connection/);
});

test("a legacy host that refuses a modern server's question ends the call with that error", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({ era: "modern" }) });
  const host = await rawHost(deck, "mock", { capabilities: ALL_CAPABILITIES });
  const answer = host.call("ask", { rounds: [[SAMPLE, elicit("also")]] });
  const [sampling, other] = [
    await host.next("sampling/createMessage"),
    await host.next("elicitation/create"),
  ];
  host.send({ jsonrpc: "2.0", id: sampling.id, error: { code: -1, message: "User said no" } });
  assert.deepEqual((await answer).error, {
    code: -1,
    message: "The host refused `sampling/createMessage`: User said no",
  });
  assert.equal((await host.next("notifications/cancelled")).params.requestId, other.id);
});

test("a legacy server's 'URL elicitation required' is a request for input to a modern host", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() });
  const error = {
    code: -32042,
    message: "Sign in first",
    data: { elicitations: [{ ...VISIT.params, elicitationId: "v" }] },
  };
  assert.deepEqual((await (await rawHost(deck, "mock")).call("error", { error })).error, error);
  const asked = [];
  const declined = await converse(
    await rawHost(deck, "mock", MODERN),
    "error",
    { error },
    (request) => asked.push(request) && { action: "decline" },
  );
  assert.deepEqual([asked, declined.error.code], [[VISIT], -32603]);
});

for (const host of HOSTS) {
  test(`server-filesystem has a ${host.era} host's roots before its first call on the ${host.door} door`, async (t) => {
    const deck = new Deck(t).configure({ files: script(FILESYSTEM) });
    for (const name of ["with no catalog", "from the catalog"]) {
      const folder = deck.folder(name);
      const roots = () => ({ roots: [{ uri: pathToFileURL(folder).href }] });
      const client = await connectClient(deck, "files", {
        ...host,
        capabilities: { roots: {} },
        handlers: { "roots/list": roots },
      });
      assert.notEqual(
        (await client.call("write_file", { path: join(folder, "a"), content: "" })).isError,
        true,
        name,
      );
      await client.close();
      await deck.json("daemon", "stop");
    }
  });
}

for (const door of DOORS) {
  test(`server-everything's questions and subscriptions work from the modern client on the ${door} door`, async (t) => {
    const deck = new Deck(t).configure({ everything: script(EVERYTHING, "stdio") });
    const handlers = {
      "elicitation/create": ({ params }) => ({
        action: "accept",
        ...(params.mode !== "url" && { content: { name: "Typed Name" } }),
      }),
      "sampling/createMessage": () => ({
        role: "assistant",
        model: "m",
        content: { type: "text", text: "sampled words" },
      }),
      "roots/list": () => ({ roots: [{ uri: "file:///the/root" }] }),
    };
    const client = await connectClient(deck, "everything", {
      era: "modern",
      door,
      capabilities: ALL_CAPABILITIES,
      handlers,
    });
    assert.match(await client.text("trigger-elicitation-request"), /Typed Name/);
    assert.match(
      await client.text("trigger-url-elicitation", { url: "https://site.example/in" }),
      /accept|completed/i,
    );
    assert.match(await client.text("trigger-sampling-request", { prompt: "hi" }), /sampled words/);
    assert.match(await client.text("get-roots-list"), /file:\/\/\/the\/root/);

    const [{ uri }] = (await client.listResources()).resources;
    const updates = new Inbox();
    client.setNotificationHandler("notifications/resources/updated", ({ params }) => updates.add(params.uri));
    const subscription = await client.listen({ resourceSubscriptions: [uri] });
    assert.deepEqual(subscription.honoredFilter, { resourceSubscriptions: [uri] });
    await client.call("toggle-subscriber-updates");
    assert.equal(await updates.take(), uri);
    assert.deepEqual(Object.keys(await deck.warnings("everything")), [
      "legacy-era",
      "logging",
      "roots",
      "sampling",
    ]);
  });
}

test("hosts with no connection do not get each other's roots", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({ wantsRoots: true }) });
  for (const name of ["first", "second", "first"]) {
    const host = await rawHost(deck, "mock", { ...MODERN, door: "http", name });
    assert.deepEqual(answersIn(await converse(host, "roots", {}, () => ({ of: name }))), [{ of: name }]);
  }
});

test("a server that waits for roots before it lists answers a modern host, and gets them with the next call", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({ wantsRoots: true }) });
  const host = await rawHost(deck, "mock", MODERN);
  assert.ok((await host.toolNames()).includes("roots"));
  assert.deepEqual(answersIn(await converse(host, "roots", {}, () => ({ mine: true }))), [{ mine: true }]);
});

test("a server that is restarted for a subscription still asks its host for roots", async (t) => {
  const deck = new Deck(t);
  const subscribeResult = { _meta: { "com.example/own": 1 } };
  deck.configure({ mock: deck.mock({ wantsRoots: true, subscribeResult }) });
  const host = await rawHost(deck, "mock", { capabilities: ALL_CAPABILITIES });
  host.send({ jsonrpc: "2.0", id: (await host.next("roots/list")).id, result: {} });
  assert.deepEqual((await host.request("resources/subscribe", { uri: "mock:a" })).result, subscribeResult);
  await host.call("crash");
  host.send({ jsonrpc: "2.0", id: (await host.next("roots/list")).id, result: { again: true } });
  assert.deepEqual(answersIn(await host.call("roots")), [{ again: true }]);
});

test("what a legacy task says and asks goes to the host that began it", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock({}, { isolation: "shared" }) });
  const [owner, other] = await Promise.all(
    [1, 2].map(() => rawHost(deck, "mock", { capabilities: { elicitation: {} } })),
  );
  const args = { after: join(deck.root, "go"), question: elicit("for the task") };
  await owner.call("begin_legacy_task", args, { task: {}, _meta: { progressToken: "mine" } });
  other.begin("tools/call", { name: "wait", _meta: { progressToken: 1 } });
  await other.next("notifications/progress");
  const heard = other.inbox.all.length;

  deck.folder("go");
  assert.equal((await owner.next("notifications/progress")).params.progressToken, "mine");
  owner.send({ jsonrpc: "2.0", id: (await owner.next("elicitation/create")).id, result: {} });
  await owner.next("notifications/tasks/status");
  assert.deepEqual(
    [other.inbox.all.length, (await deck.metrics("mock")).begin_legacy_task.calls],
    [heard, 1],
  );
});

test("a question for a call that was just cancelled does not go to another host", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({}, { isolation: "shared" });
  deck.configure({ mock });
  const [quitter, other] = await Promise.all(
    [1, 2].map(() => rawHost(deck, "mock", { capabilities: { elicitation: {} } })),
  );
  const _meta = { progressToken: 1 };
  const id = quitter.begin("tools/call", {
    name: "ask_when_cancelled",
    arguments: { question: elicit("late") },
    _meta,
  });
  other.begin("tools/call", { name: "wait", _meta });
  await Promise.all([quitter, other].map((host) => host.next("notifications/progress")));
  quitter.cancel(id);
  await eventually("the refusal", () => mock.received().some((message) => message.error));
  assert.deepEqual(other.seen("elicitation/create"), []);
});

test("a modern server's own requestState passes, even if that server is another mcpdeck", async (t) => {
  const [outer, inner] = [new Deck(t), new Deck(t)];
  inner.configure({ mock: inner.mock() });
  outer.configure({ chained: await inner.json("url", "mock") });
  const host = await rawHost(outer, "chained", MODERN);
  assert.deepEqual(answersIn(await converse(host, "ask", { rounds: [[elicit("?")]] }, () => ({ n: 1 }))), [
    { n: 1 },
  ]);
});
