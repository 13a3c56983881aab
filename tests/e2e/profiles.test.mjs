// Several servers as one endpoint.

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { connectClient, ERAS, HOSTS } from "../support/clients.mjs";
import { Deck } from "../support/deck.mjs";
import { hostFile, states } from "../support/hosts.mjs";
import { ECHO, INSTRUCTIONS, listing } from "../support/listing.mjs";
import { allGone } from "../support/processes.mjs";
import { EVERYTHING, FILESYSTEM, script, TIME } from "../support/programs.mjs";
import { ALL_CAPABILITIES, converse, elicit } from "../support/questions.mjs";
import { rawHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

const TOOLS_CHANGED = "notifications/tools/list_changed";
const profileOf = (...servers) => ({ "profiles.work": { servers } });
const prefixes = (names) => [...new Set(names.map((name) => name.split("_")[0]))];

async function listening(deck, options) {
  const host = await rawHost(deck, "work", options);
  if (host.era === "modern") {
    host.begin("subscriptions/listen", { notifications: { toolsListChanged: true } });
    await host.next("notifications/subscriptions/acknowledged");
  }
  return host;
}

for (const { era, door } of HOSTS) {
  test(`three published servers of mixed eras are one, also while one hangs: ${era} client, ${door}`, async (t) => {
    const deck = new Deck(t);
    const folder = deck.folder("files");
    writeFileSync(join(folder, "a.txt"), "apples");
    const servers = {
      everything: script(EVERYTHING, "stdio"),
      files: script(FILESYSTEM, folder),
      time: { command: TIME },
    };
    deck.configure(servers, profileOf("time", "everything", "files"));
    const client = await connectClient(deck, "work", { era, door });
    const names = async () =>
      (await client.listTools(undefined, { cacheMode: "bypass" })).tools.map(({ name }) => name);
    const works = async () => {
      assert.equal(await client.text("files__read_text_file", { path: join(folder, "a.txt") }), "apples");
      assert.match(await client.text("time__get_current_time", { timezone: "UTC" }), /"timezone": ?"UTC"/);
    };
    await works();
    assert.equal(await client.text("everything__echo", { message: "hi" }), "Echo: hi");
    await eventually("all three lists", async () => prefixes(await names()).length === 3);
    assert.deepEqual(prefixes(await names()), ["time", "everything", "files"]);
    assert.deepEqual(
      [(await deck.server("time")).era, (await deck.server("files")).era],
      ["modern", "legacy"],
    );

    const { messages } = await client.getPrompt({
      name: "everything__args-prompt",
      arguments: { city: "Lisbon" },
    });
    assert.match(messages[0].content.text, /Lisbon/);
    const [{ uri }] = (await client.listResources()).resources;
    assert.equal((await client.readResource({ uri })).contents[0].uri, uri);
    const link = (await client.call("everything__get-resource-links", { count: 1 })).content.at(-1);
    assert.equal((await client.readResource({ uri: link.uri })).contents[0].uri, link.uri);

    const [before, frozen] = [await names(), await deck.pids("everything")];
    const signal = (name) => frozen.forEach((pid) => process.kill(pid, name));
    signal("SIGSTOP");
    let hasAnswered = false;
    const stuck = client.text("everything__echo", { message: "late" }).finally(() => (hasAnswered = true));
    await works();
    assert.deepEqual(await names(), before);
    assert.equal(hasAnswered, false);
    signal("SIGCONT");
    assert.equal(await stuck, "Echo: late");
    assert.equal((await deck.metrics("everything")).echo.calls, 2);
  });
}

for (const era of ERAS) {
  test(`a slow server and a dead one are left out, and announced once they are there: ${era}`, async (t) => {
    const deck = new Deck(t);
    const [gate, crash] = [join(deck.root, "gate"), join(deck.root, "crash")];
    writeFileSync(crash, "");
    deck.configure(
      { slow: deck.mock({ gate }), dead: deck.mock({ crash }), well: deck.mock() },
      profileOf("slow", "dead", "well"),
    );
    const host = await listening(deck, { era });
    assert.equal(await host.text("well__echo", { text: "hi" }), "hi");
    assert.deepEqual(prefixes(await host.toolNames()), ["well"]);
    assert.match((await host.call("dead__echo")).error.message, /server "dead" .*cannot open the database/s);

    const hearsOf = async (expected) => {
      do await host.next(TOOLS_CHANGED);
      while (prefixes(await host.toolNames()).join() !== expected);
    };
    writeFileSync(gate, "");
    await hearsOf("slow,well");
    rmSync(crash);
    await deck.json("restart", "dead");
    await hearsOf("slow,dead,well");
  });

  test(`servers are switched under a connected host, and a call in flight ends well: ${era}`, async (t) => {
    const deck = new Deck(t);
    const [first, second, until] = [deck.mock(), deck.mock({ era: "modern" }), join(deck.root, "until")];
    deck.configure({ first, second });
    await deck.json("profile", "add", "work", "first");
    const host = await listening(deck, { era });
    const waiting = host.call("first__wait", { until }, { _meta: { progressToken: "p" } });
    assert.equal((await host.next("notifications/progress")).params.progressToken, "p");
    const pids = await deck.pids("first");

    await deck.json("profile", "set", "work", "--with", "second", "--without", "first");
    await host.next(TOOLS_CHANGED);
    assert.deepEqual(prefixes(await host.toolNames()), ["second"]);
    assert.equal((await host.call("first__echo")).error.code, -32602);
    writeFileSync(until, "");
    assert.equal((await waiting).result.content[0].text, "done");
    await allGone(pids);

    await deck.json("profile", "remove", "work");
    assert.match((await host.call("second__echo")).error.message, /profile "work" was removed/);
  });

  test(`questions, cancellations and updates find their own server: ${era}`, async (t) => {
    const deck = new Deck(t);
    const servers = { old: deck.mock(), young: deck.mock({ era: "modern" }) };
    deck.configure(servers, profileOf("old", "young"));
    const host = await rawHost(deck, "work", { era, capabilities: ALL_CAPABILITIES });
    const uris = ["mcpdeck.old+mock:a", "mcpdeck.young+mock:a"];
    if (era === "modern") {
      host.begin("subscriptions/listen", { notifications: { resourceSubscriptions: uris } });
      const { params } = await host.next("notifications/subscriptions/acknowledged");
      assert.deepEqual(params.notifications.resourceSubscriptions, uris);
    } else
      for (const uri of uris)
        assert.deepEqual((await host.request("resources/subscribe", { uri })).result, {});

    for (const [name, server] of Object.entries(servers)) {
      const reply = ({ params }) => ({ action: "accept", content: { to: params.message } });
      const { result } = await converse(
        host,
        `${name}__ask`,
        { rounds: [[elicit(name)], [elicit("again")]] },
        reply,
      );
      assert.deepEqual(
        JSON.parse(result.content[0].text).map(({ content }) => content.to),
        [name, "again"],
      );

      await host.call(`${name}__touch`, { uri: "mock:a" });
      assert.equal((await host.next("notifications/resources/updated")).params.uri, `mcpdeck.${name}+mock:a`);

      const ref = { type: "ref/prompt", name: `${name}__greet` };
      const completed = await host.request("completion/complete", {
        ref,
        argument: { name: "who", value: "ad" },
      });
      assert.deepEqual(completed.result.completion.values, ["ada"]);
      assert.equal(server.received("completion/complete")[0].params.ref.name, "greet");

      const id = host.begin("tools/call", {
        name: `${name}__wait`,
        arguments: {},
        _meta: { progressToken: name },
      });
      await host.next("notifications/progress");
      host.cancel(id);
      await eventually("the cancellation", () => server.received("notifications/cancelled").length === 1);
    }
    const { error } = await host.request("resources/read", { uri: "mock:a" });
    assert.match(error.message, /name its server, as in mcpdeck\.old\+mock:a/);
  });
}

test("an App, a skill and a task of the notes server work through a profile", async (t) => {
  const deck = new Deck(t).configure({});
  deck.configure({ other: deck.mock({ era: "modern" }) });
  await deck.json("add", "notes", "--bundled");
  await deck.json("start", "notes");
  await deck.json("profile", "add", "work", "other", "notes");
  const extensions = Object.fromEntries(
    ["ui", "tasks", "skills"].map((name) => [`io.modelcontextprotocol/${name}`, {}]),
  );
  extensions["io.modelcontextprotocol/ui"].mimeTypes = ["text/html;profile=mcp-app"];
  const host = await rawHost(deck, "work", { era: "modern", door: "http", capabilities: { extensions } });
  const ask = async (...request) => (await host.request(...request)).result;

  const { capabilities, instructions } = await ask("server/discover");
  assert.deepEqual(Object.keys(capabilities.extensions).sort(), Object.keys(extensions).sort());
  assert.match(instructions, /^# Server notes \(its tools begin with `notes_`\)\n./);

  const app = (await ask("tools/list")).tools.find(({ name }) => name === "notes__show_notes")._meta.ui
    .resourceUri;
  assert.match(app, /^ui:\/\/mcpdeck\.notes\//);
  const [page] = (await ask("resources/read", { uri: app })).contents;
  assert.deepEqual([page.uri, page.mimeType], [app, "text/html;profile=mcp-app"]);
  assert.equal((await host.call("list_notes")).result.isError ?? false, false);
  assert.equal((await (await rawHost(deck, "work")).call("list_notes")).error.code, -32602);

  const [skill] = (await ask("skills/list")).skills;
  assert.equal(skill.uri, "skill://mcpdeck.notes/keeping-notes/SKILL.md");
  assert.deepEqual((await ask("skills/get", { uri: skill.uri })).skill, skill);
  const [{ text }] = (await ask("resources/read", { uri: skill.resources[0].uri })).contents;
  assert.equal(Buffer.byteLength(text), skill.resources[0].size);

  const folder = deck.folder("pages");
  writeFileSync(join(folder, "a.md"), "A page");
  const { taskId } = (await host.call("notes__import_notes", { folder })).result;
  assert.match(taskId, /^notes\./);
  await deck.json("daemon", "stop");
  const later = await rawHost(deck, "work", { era: "modern", capabilities: { extensions } });
  const task = await eventually("the task's end", async () =>
    [(await later.request("tasks/get", { taskId })).result].find(({ status }) => status !== "working"),
  );
  assert.equal(task.taskId, taskId);
  assert.equal((await later.request("tasks/get", { taskId: "other-task" })).error.code, -32602);
});

test("any name fits every host, stays the same, and leads back", async (t) => {
  const deck = new Deck(t);
  const own = ["a.b", "a_b", "笔记", "x".repeat(120), `${"x".repeat(119)}y`];
  const tools = own.map((name) => ({ ...ECHO, name }));
  const servers = {
    "My Notes": listing(deck, "a", { tools, instructions: INSTRUCTIONS }),
    "my-notes": listing(deck, "b", { tools }),
  };
  deck.configure(servers, profileOf("My Notes", "my-notes"));
  for (const name of Object.keys(servers)) await deck.json("tools", name);
  const names = (await deck.json("tools", "work")).tools.map(({ name }) => name);
  assert.equal(new Set(names).size, 10);
  for (const name of names) assert.match(`mcp__work__${name}`, /^[\w-]{1,64}$/);

  await deck.json("daemon", "stop");
  const host = await rawHost(deck, "work");
  for (const name of names) await host.text(name);
  for (const server of Object.values(servers)) assert.deepEqual(server.called(), own);
  await deck.json("profile", "set", "work", "--without", "My Notes");
  assert.deepEqual(await host.toolNames(), names.slice(5));
});

test("a sync gives a host the profile in place of its servers, and takes it back", async (t) => {
  const deck = new Deck(t);
  deck.configure({ first: deck.mock(), second: deck.mock() });
  const file = hostFile(deck, ".cursor/mcp.json", { mcpServers: {} });
  await deck.json("hosts", "sync", "cursor");
  await deck.json("profile", "add", "work", "first", "--hosts", "cursor");
  await deck.json("hosts", "sync", "cursor");
  assert.deepEqual(await states(deck, "cursor"), { second: "synced", work: "synced" });
  assert.deepEqual(file.json().mcpServers.work.args, ["connect", "work"]);
  assert.match(
    (await deck.json("hosts", "eject", "cursor", "--dry-run")).notes.join(),
    /"work" .* is a profile/,
  );

  await deck.json("profile", "set", "work", "--without", "first");
  await deck.json("hosts", "sync", "cursor");
  assert.deepEqual(await states(deck, "cursor"), { second: "synced", work: "synced" });

  await deck.json("profile", "set", "work", "--hosts");
  await deck.json("hosts", "sync", "cursor");
  assert.deepEqual(await states(deck, "cursor"), { first: "synced", second: "synced" });
});

test("servers and profiles share their names, and a wrong one changes nothing", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() }, profileOf("mock", "gone"));
  const before = readFileSync(deck.configFile, "utf8");
  assert.match(await deck.fails(2, "profile", "add", "mock", "mock"), /already a server named "mock"/);
  assert.match(await deck.fails(2, "add", "work", "--", "node"), /already a profile named "work"/);
  assert.match(await deck.fails(2, "profile", "set", "work", "--with", "mokc"), /no server named "mokc"/);
  assert.match(await deck.fails(2, "profile", "set", "work", "--hosts", "curser"), /no host named "curser"/);
  assert.match(await deck.fails(2, "start", "work"), /"work" is a profile/);
  assert.equal(readFileSync(deck.configFile, "utf8"), before);
  assert.deepEqual((await deck.json("status")).problems, ['profile "work" names "gone", which is no server']);

  const [own, other] = [await deck.json("url", "work"), await deck.json("url", "mock")];
  assert.equal((await fetch(own.url, { method: "POST", headers: other.headers })).status, 401);
});
