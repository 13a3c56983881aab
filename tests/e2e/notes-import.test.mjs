// Importing a folder into the notes server, within a call and as a task.

import assert from "node:assert/strict";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { onHttp, onStdio, withOAuth } from "../support/bundled.mjs";
import { Deck } from "../support/deck.mjs";
import { META, rawHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

const NOTES = onStdio("notes");
const TASKS = { era: "modern", capabilities: { extensions: { [`${META}tasks`]: {} } } };
/** Enough that an import is still at work when the test's next message arrives. */
const MANY = 2000;

function folderWith(deck, name, files) {
  const folder = deck.folder(name);
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  return folder;
}

const largeFolder = (deck, count = MANY) =>
  folderWith(
    deck,
    "large",
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.md`, `note ${n}`])),
  );

const taskOf = async (host, taskId) => (await host.request("tasks/get", { taskId })).result;

const reaches = (host, taskId, fits) =>
  eventually(`${fits}`, async () => [await taskOf(host, taskId)].find(fits), 120_000);

const hasBegun = (task) => /Read \d+ of/.test(task.statusMessage);
const hasEnded = (task) => task.status !== "working";

async function countNotes(host) {
  let [count, cursor] = [0];
  do {
    const { result } = await host.request("resources/list", { cursor });
    count += result.resources.filter(({ uri }) => uri.startsWith("notes:")).length;
    cursor = result.nextCursor;
  } while (cursor);
  return count;
}

test("a file reads the same however it was saved, or is skipped with the cause", async (t) => {
  const deck = new Deck(t);
  const text = "# Café 计划\n\nSecond line";
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
  const folder = folderWith(deck, "my notes 笔记", {
    "a.md": text,
    "bom.MD": `\ufeff${text}\n`,
    "crlf.markdown": `${text}\n`.replaceAll("\n", "\r\n"),
    "utf-16le.txt": utf16,
    "utf-16be.txt": Buffer.from(utf16).swap16(),
    "empty.md": "\n",
    "latin-1.txt": Buffer.from("Café", "latin1"),
    "long.md": "x".repeat(20_001),
    "picture.png": "not text",
    ".hidden.md": "hidden",
  });
  folderWith(deck, "my notes 笔记/sub", { "no heading.txt": "plain" });
  symlinkSync(join(folderWith(deck, "elsewhere", { "b.md": "outside" }), "b.md"), join(folder, "link.md"));

  const host = await rawHost(deck, NOTES);
  const { result } = await host.call(
    "import_notes",
    { folder, tags: ["Docs"] },
    { _meta: { progressToken: 1 } },
  );
  const { added, existing, problems, ids } = result.structuredContent;
  assert.deepEqual([added, existing], [2, 4]);
  assert.deepEqual(problems, [
    { file: "empty.md", reason: "it is empty" },
    { file: "latin-1.txt", reason: "it is not UTF-8 text; save it as UTF-8" },
    { file: "link.md", reason: "it is a link or a device, not a plain file" },
    { file: "long.md", reason: "it has more than 20000 characters; split it" },
  ]);
  const note = (await host.call("read_note", { id: ids[0] })).result.structuredContent;
  assert.deepEqual(
    [note.title, note.text, note.tags, note.source],
    ["Café 计划", text, ["docs"], "file a.md"],
  );
  assert.match(
    await host.text("search_notes", { query: "plain" }),
    /"no heading".*"file sub\/no heading.txt"/,
  );
  assert.equal(host.seen("notifications/progress")[0].params.total, 10);
  assert.match(await host.text("import_notes", { folder, tags: ["docs"] }), /repeats an earlier import/);
});

test("cancelling the call stops an import that runs within it", async (t) => {
  const deck = new Deck(t);
  const host = await rawHost(deck, NOTES, { era: "modern" });
  const call = {
    name: "import_notes",
    arguments: { folder: largeFolder(deck) },
    _meta: { progressToken: 1 },
  };
  const id = host.begin("tools/call", call);
  await host.next("notifications/progress");
  host.cancel(id);
  await host.log.take((line) => line.startsWith("cancelled"));
  assert.ok((await countNotes(host)) < MANY);
});

test("a task outlives a killed server, and another process finishes it", async (t) => {
  const deck = new Deck(t);
  const [first, second] = [await rawHost(deck, NOTES, TASKS), await rawHost(deck, NOTES, TASKS)];
  await second.request("tools/list");
  const { result: created } = await first.call("import_notes", { folder: largeFolder(deck) });
  assert.deepEqual([created.resultType, created.status, created.pollIntervalMs], ["task", "working", 250]);
  assert.equal((await reaches(second, created.taskId, hasBegun)).status, "working");
  await first.kill();

  const done = await reaches(second, created.taskId, hasEnded);
  const { added, existing } = done.result.structuredContent;
  assert.deepEqual([done.status, added, existing], ["completed", MANY, 0]);
  await second.request("tasks/cancel", { taskId: created.taskId });
  assert.deepEqual(await taskOf(second, created.taskId), done);
  await eventually("the lock to go", () => !readdirSync(deck.dir).some((file) => file.includes("task_")));
});

test("a server that starts again goes on with its task, unasked", async (t) => {
  const deck = new Deck(t);
  const first = await rawHost(deck, NOTES, TASKS);
  const _meta = { traceparent: `00-${"c".repeat(32)}-${"d".repeat(16)}-01` };
  const { taskId } = (await first.call("import_notes", { folder: largeFolder(deck) }, { _meta })).result;
  await first.kill();

  const second = await rawHost(deck, NOTES, TASKS);
  await second.log.take((line) => line === `import ended traceparent="${_meta.traceparent}"`, 120_000);
  assert.equal((await taskOf(second, taskId)).status, "completed");
});

test("no note follows a cancellation from another process", async (t) => {
  const deck = new Deck(t);
  const [worker, other] = [
    await rawHost(deck, NOTES, TASKS),
    await rawHost(deck, await onHttp(deck, "notes"), TASKS),
  ];
  const { taskId } = (await worker.call("import_notes", { folder: largeFolder(deck) })).result;
  await reaches(other, taskId, hasBegun);
  const { result } = await other.request("tasks/cancel", { taskId });
  assert.equal(result._meta[`${META}serverInfo`].name, "mcpdeck-notes");
  const { status, statusMessage } = await taskOf(other, taskId);
  assert.equal(status, "cancelled");

  await worker.log.take((line) => line.startsWith("import ended"));
  const count = await countNotes(worker);
  assert.ok(count < MANY);
  assert.equal(statusMessage, `Cancelled. Read ${count} of ${MANY} files, and added ${count} notes.`);
  assert.equal((await taskOf(worker, taskId)).status, "cancelled");
});

test("a folder beyond the limit completes its task with isError", async (t) => {
  const deck = new Deck(t);
  const host = await rawHost(deck, NOTES, TASKS);
  const { taskId } = (await host.call("import_notes", { folder: largeFolder(deck, 10_001) })).result;
  const { status, result } = await reaches(host, taskId, hasEnded);
  assert.deepEqual([status, result.isError, await countNotes(host)], ["completed", true, 0]);
  assert.match(result.content[0].text, /more than 10000 text files/);
});

test("a task runs through mcpdeck", async (t) => {
  const deck = new Deck(t);
  await deck.json("add", "notes", "--bundled");
  const host = await rawHost(deck, "notes", TASKS);
  const { taskId } = (await host.call("import_notes", { folder: largeFolder(deck, 3) })).result;
  assert.equal((await reaches(host, taskId, hasEnded)).result.structuredContent.added, 3);
});

test("over HTTP only the import root is read, and a task is its caller's alone", async (t) => {
  const deck = new Deck(t);
  const [root, outside] = ["root", "outside"].map((name) => folderWith(deck, name, { "a.md": name }));
  symlinkSync(outside, join(root, "link"));
  const closed = await rawHost(deck, (await withOAuth(deck, "notes")).as(), TASKS);
  assert.match(await closed.text("import_notes", { folder: root }), /--import-root/);

  const server = await withOAuth(deck, "notes", { args: ["--import-root", root] });
  const [alice, bob] = [
    await rawHost(deck, server.as(), TASKS),
    await rawHost(deck, server.as({ subject: "bob" }), TASKS),
  ];
  for (const folder of [outside, "../outside", "../outside/../root", "link", "missing"]) {
    assert.match(await alice.text("import_notes", { folder }), /import root has no such folder/, folder);
  }
  const { taskId } = (await alice.call("import_notes", { folder: "." })).result;
  for (const method of ["tasks/get", "tasks/cancel"]) {
    assert.equal((await bob.request(method, { taskId })).error.code, -32602);
  }
  assert.equal((await reaches(alice, taskId, hasEnded)).result.structuredContent.added, 1);
  assert.deepEqual([await countNotes(alice), await countNotes(bob)], [1, 0]);
});
