import assert from "node:assert/strict";
import { test } from "node:test";

import { control } from "../support/control.mjs";
import { Deck } from "../support/deck.mjs";
import { startKeyring } from "../support/keyring.mjs";
import { EVERYTHING, script } from "../support/programs.mjs";
import { elicit, ROOTS, SAMPLE } from "../support/questions.mjs";
import { eventually } from "../support/wait.mjs";

const kind = (wanted) => (happening) => happening.kind === wanted;
const isLast = ({ kind }) => kind === "answered" || kind === "failed";

async function playground(t, define) {
  const deck = new Deck(t);
  const server = define(deck);
  deck.configure({ server });
  await deck.json("daemon", "start");
  const ask = (method, params) => control(deck, `playground.${method}`, { name: "server", ...params });
  const send = (method, params, wants_logs = false) =>
    ask("send", { method, params: JSON.stringify(params), wants_logs });
  const call = (name, args = {}, more) => send("tools/call", { name, arguments: args, ...more });
  const reply = ({ id }, result) => ask("reply", { id, result: result && JSON.stringify(result) });
  return { deck, server, ask, send, call, reply };
}

const textOf = async ({ items }) => JSON.parse((await items.take(isLast)).json).content[0].text;

for (const era of ["legacy", "modern"]) {
  const mock = (options) => (deck) => deck.mock({ era, ...options });

  test(`${era}: rounds of questions are answered while another call is in flight`, async (t) => {
    const { call, reply } = await playground(t, mock());
    const asking = await call("ask", { rounds: [[elicit("A?"), elicit("B?")], [SAMPLE]] });
    const [a, b] = [await asking.items.take(kind("question")), await asking.items.take(kind("question"))];
    await (await call("wait")).items.take(kind("notification"));
    assert.deepEqual(
      [a, b].map(({ params }) => JSON.parse(params).message),
      ["A?", "B?"],
    );
    await reply(b, { action: "decline" });
    await reply(a, { action: "accept", content: {} });
    assert.equal((await reply(a, { action: "cancel" })).error.code, "not-found");
    await reply(await asking.items.take(kind("question")), { model: "user" });
    const answers = [{ action: "accept", content: {} }, { action: "decline" }, { model: "user" }];
    assert.deepEqual(JSON.parse(await textOf(asking)), answers);
    assert.equal(asking.items.all.filter(kind("settled")).length, 3);
  });

  test(`${era}: closing the stream cancels the call, and withdraws its question`, async (t) => {
    const { deck, server, call, reply } = await playground(t, mock());
    const waiting = await call("wait");
    await waiting.items.take(kind("notification"));
    waiting.close();
    await eventually("the cancellation", () => server.received("notifications/cancelled").length === 1);
    assert.equal((await deck.metrics("server")).wait.disconnects, 1);

    const asking = await call("ask", { rounds: [[elicit("A?")]] });
    const question = await asking.items.take(kind("question"));
    asking.close();
    await deck.json("status");
    assert.equal((await reply(question, { action: "cancel" })).error.code, "not-found");
  });

  test(`${era}: roots are not offered, and an answer is not translated`, async (t) => {
    const { call, send } = await playground(t, mock());
    const { items } = await call("ask", { rounds: [[ROOTS]] });
    assert.match(JSON.stringify(await items.take(isLast)), /needs the client capability `roots`/);
    assert.deepEqual(items.all.filter(kind("question")), []);

    const result = '{"z":9007199254740993, "1":1.0}';
    const verbatim = await send("vendor/verbatim", { line: `{"jsonrpc":"2.0","id":ID,"result":${result}}` });
    assert.equal((await verbatim.items.take(isLast)).json, result);
  });

  test(`${era}: logs come on request, and a watched resource tells of its updates`, async (t) => {
    const { call, send } = await playground(t, mock({ capabilities: { logging: {} } }));
    const logging = await send("tools/call", { name: "log", arguments: { levels: ["debug"] } }, true);
    assert.equal(JSON.parse((await logging.items.take(kind("notification"))).params).level, "debug");

    const { items } = await send("subscriptions/listen", {
      notifications: { resourceSubscriptions: ["mock:a"] },
    });
    assert.match((await items.take()).method, /acknowledged/);
    await call("touch", { uri: "mock:a" });
    assert.equal((await items.take()).method, "notifications/resources/updated");
  });

  test(`${era}: a list has all its pages, and comes again when it changes`, async (t) => {
    const { ask, call } = await playground(t, mock({ pageSize: 4 }));
    const { items } = await ask("list", { kind: "tool" });
    const names = ({ entries }) => entries.map((entry) => JSON.parse(entry).name);
    assert.equal(names(await items.take()).at(-1), "crash");
    await call("add_tool", { name: "fresh" });
    await items.take((listing) => names(listing).at(-1) === "fresh");
  });
}

test("a list that does not end is cut, and says so", async (t) => {
  const { ask } = await playground(t, (deck) => deck.mock({ endlessList: true }));
  const { entries, error } = await (await ask("list", { kind: "tool" })).items.take();
  assert.ok(entries.length > 0);
  assert.match(error.message, /does not end/);
});

test("a modern task is followed to its result or error, and cancelled with its stream", async (t) => {
  const { server, call } = await playground(t, (deck) => deck.mock({ era: "modern" }));
  const cancelled = await call("begin_task");
  await cancelled.items.take(kind("task"));
  cancelled.close();
  await eventually("tasks/cancel", () => server.received("tasks/cancel")[0]?.params.taskId === "task-1");

  const endings = [
    [
      { status: "completed", result: { content: [] } },
      { json: '{"content":[]}', is_error: false },
    ],
    [
      { status: "failed", error: { code: 7 } },
      { json: '{"code":7}', is_error: true },
    ],
  ];
  for (const [report, expected] of endings) {
    await textOf(await call("end_task", { report }));
    const { json, is_error } = await (await call("begin_task")).items.take(isLast);
    assert.deepEqual({ json, is_error }, expected);
  }
  assert.equal(server.received("tasks/cancel").length, 1);
});

test("a modern task's question is answered with tasks/update", async (t) => {
  const { server, call, reply } = await playground(t, (deck) => deck.mock({ era: "modern" }));
  await textOf(
    await call("end_task", { report: { status: "input_required", inputRequests: { k: elicit("A?") } } }),
  );
  await reply(await (await call("begin_task")).items.take(kind("question")), { action: "decline" });
  const { params } = await eventually("tasks/update", () => server.received("tasks/update")[0]);
  assert.deepEqual([params.taskId, params.inputResponses], ["task-1", { k: { action: "decline" } }]);
});

test("a legacy task is cancelled with its stream", async (t) => {
  const { call, send } = await playground(t, () => script(EVERYTHING));
  const running = await call("simulate-research-query", { topic: "a", ambiguous: true }, { task: {} });
  const { id } = await running.items.take(kind("task"));
  running.close();
  await eventually("the task to be cancelled", async () => {
    const { json } = await (await send("tasks/get", { taskId: id })).items.take(isLast);
    return JSON.parse(json).status === "cancelled";
  });
});

test("a request that is wrong, or the session's own, is refused unsent", async (t) => {
  const { server, ask, send } = await playground(t, (deck) => deck.mock());
  const refusals = [
    await send("initialize", {}),
    await send("notifications/cancelled", {}),
    await send("ping", []),
    await ask("send", { method: "ping", params: "{", wants_logs: false }),
  ];
  assert.deepEqual(new Set(refusals.map(({ error }) => error.code)), new Set(["invalid"]));
  assert.deepEqual(server.starts(), []);
});

test("saved requests are bounded, and go with their server", async (t) => {
  const { deck, server, ask } = await playground(t, (deck) => deck.mock());
  const save = (name, args = "{}") =>
    ask("save", { request: { name, kind: "tool", target: "echo", arguments: args } });
  const saved = async () => (await ask("saved")).result.requests;
  for (let n = 0; n < 64; n++) await save(`request ${n}`);
  assert.match((await save("one more")).error.message, /at most 64 saved/);
  assert.match((await save("request 0", `{"a":"${"x".repeat(70_000)}"}`)).error.message, /at most 64 KiB/);
  assert.match((await save(" ")).error.message, /a name has/);
  await save("request 0", '{"n":9007199254740993}');
  assert.deepEqual(
    [(await saved()).length, (await saved())[0].arguments],
    [64, '{\n  "n": 9007199254740993\n}'],
  );

  // A slip in the file loses nothing.
  await deck.configure({}).json("status");
  deck.configure({ server });
  assert.equal((await saved()).length, 64);
  await deck.json("remove", "server");
  deck.configure({ server });
  assert.deepEqual(await saved(), []);
});

test("a saved request holds no secret, even one that the daemon has not read yet or that is set later", async (t) => {
  const deck = new Deck(t);
  await startKeyring(deck);
  deck.configure({ server: deck.mock() });
  await deck.setSecret("early", "Early-s3cret");
  await deck.json("daemon", "stop");
  await deck.json("daemon", "start");
  const args = JSON.stringify({ a: "Early-s3cret", b: "Later-s3cret", password: "hunter2", c: "plain" });
  const request = { name: "with Early-s3cret", kind: null, target: "ping", arguments: args };
  await control(deck, "playground.save", { name: "server", request });
  assert.deepEqual([...deck.filesWith("Early-s3cret"), ...deck.filesWith("hunter2")], []);

  await deck.setSecret("later", "Later-s3cret");
  const [kept] = (await control(deck, "playground.saved", { name: "server" })).result.requests;
  assert.equal(kept.name, "with [redacted]");
  assert.deepEqual(Object.values(JSON.parse(kept.arguments)), [
    "[redacted]",
    "[redacted]",
    "[redacted]",
    "plain",
  ]);
  await deck.json("daemon", "stop");
  assert.deepEqual(deck.filesWith("Later-s3cret"), []);
});
