// servers.toml is the truth, and the daemon follows it. Each test waits on the servers' own journals,
// because any command would read the file again and hide a watcher that does not work.

import assert from "node:assert/strict";
import {
  appendFileSync,
  lstatSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { allGone, isAlive } from "../support/processes.mjs";
import { rawHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

const started = (mock, times) => eventually(`start ${times}`, () => mock.starts().length === times);
const changed = (mock, more) => ({ ...mock, ...more });

test("after a save by rename, only the servers whose launch changed restart", async (t) => {
  const deck = new Deck(t);
  const [edited, retimed, removed, disabled, added] = Array.from({ length: 5 }, () =>
    deck.mock({}, { autostart: true }),
  );
  deck.configure({ edited, retimed, removed, disabled });
  for (const name of ["edited", "retimed", "removed", "disabled"]) await deck.reaches(name, "running");

  deck.configure({
    added,
    edited: changed(edited, { env: { A: "1" } }),
    retimed: changed(retimed, { timeout: "1m" }),
    disabled: changed(disabled, { enabled: false }),
  });
  await Promise.all([started(added, 1), started(edited, 2)]);
  await allGone([edited.starts()[0], ...removed.starts(), ...disabled.starts()]);
  assert.deepEqual(retimed.starts().map(isAlive), [true]);
});

test("a changed definition waits for the call in flight, and the host stays connected", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({}, { env: { VERSION: "old" } });
  deck.configure({ mock });
  const host = await rawHost(deck, "mock");
  const until = join(deck.root, "go");
  const waiting = host.text("wait", { until }, { _meta: { progressToken: 1 } });
  await host.next("notifications/progress");

  deck.configure({ mock: changed(mock, { env: { VERSION: "new" } }) });
  await host.next("notifications/tools/list_changed");
  const next = host.text("about");
  writeFileSync(until, "");
  assert.equal(await waiting, "done");
  assert.equal(JSON.parse(await next).env.VERSION, "new");
});

test("a host's server that is removed and defined again works again", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock();
  deck.configure({ mock });
  const host = await rawHost(deck, "mock");
  await deck.json("remove", "mock");
  assert.match((await host.call("echo")).error.message, /"mock" was removed/);
  await deck.json("add", "mock", "--", mock.command, ...mock.args);
  assert.equal(await host.text("echo", { text: "back" }), "back");
});

test("a symlinked file is followed through edits of its target and a new target, and stays a link", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({}, { autostart: true });
  const [target, other] = [
    join(deck.folder("dot files"), "mcp.toml"),
    join(deck.folder("elsewhere"), "mcp.toml"),
  ];
  deck.configure({ mock });
  renameSync(deck.configFile, target);
  symlinkSync(target, deck.configFile);
  await deck.reaches("mock", "running");
  const withVersion = (version) =>
    `${readFileSync(target, "utf8").replace(/^env.*\n/m, "")}env = { V = ${version} }\n`;

  writeFileSync(target, withVersion(1));
  await started(mock, 2);
  writeFileSync(`${target}~`, withVersion(2));
  renameSync(`${target}~`, target);
  await started(mock, 3);
  writeFileSync(other, withVersion(3));
  rmSync(deck.configFile);
  symlinkSync(other, deck.configFile);
  await started(mock, 4);
  writeFileSync(other, withVersion(4));
  await started(mock, 5);

  await deck.json("add", "more", "--", "true");
  assert.ok(lstatSync(deck.configFile).isSymbolicLink());
  assert.match(readFileSync(other, "utf8"), /\[servers\.more\]/);
});

test("a broken file gives file, line and cause, and the last good one stays, also for the next daemon", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock();
  deck.configure({ mock });
  await deck.json("start", "mock");
  const good = readFileSync(deck.configFile, "utf8");
  appendFileSync(deck.configFile, "autostrat = true\n");

  const { config_error: error, servers } = await deck.json("status");
  assert.deepEqual([error.file, error.line], [deck.configFile, good.split("\n").length]);
  assert.match(error.cause, /unknown field `autostrat`/);
  assert.deepEqual(
    servers[0].instances.map((instance) => instance.pid),
    mock.starts(),
  );
  assert.match((await deck.run(["status"])).stderr, /servers\.toml:6: unknown field/);
  assert.match(await deck.fails(2, "add", "other", "--", "true"), /nothing was changed/);
  assert.equal(readFileSync(deck.configFile, "utf8"), `${good}autostrat = true\n`);

  await deck.json("daemon", "stop");
  assert.equal(await deck.call("mock", "echo", { text: "still" }), "still");
  writeFileSync(deck.configFile, good);
  assert.equal((await deck.json("status")).config_error, null);
});

test("a name with spaces, slashes and other scripts works on both doors and as a log file", async (t) => {
  const deck = new Deck(t);
  const name = "../my server/笔记 #1?";
  deck.configure({ [name]: deck.mock() });
  for (const door of ["stdio", "http"]) {
    assert.equal(
      await (await rawHost(deck, name, { door })).text("print", { stream: "stderr", text: `by ${door}\n` }),
      "printed",
    );
  }
  await deck.logged(name, /by stdio[^]*by http/);
  assert.equal((await deck.server(name)).log_file, join(deck.dir, "logs/..%2Fmy server%2F笔记 #1%3F.log"));
});

test("the copy that outlasts a broken file leaves out only the servers with a credential in them", async (t) => {
  const deck = new Deck(t);
  deck.configure({ written: deck.mock({}, { env: { API_KEY: "plain-text-key" } }), clean: deck.mock() });
  await deck.json("status");
  await deck.json("daemon", "stop");
  appendFileSync(deck.configFile, "broken");
  assert.deepEqual(
    (await deck.json("status")).servers.map((server) => server.name),
    ["clean"],
  );
  assert.deepEqual(deck.filesWith("plain-text-key"), [deck.configFile]);
});
