// Finding out a server's era, and answering the probes of hosts.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Deck } from "../support/deck.mjs";
import { META, rawHost, silentHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

/** The first request that each process of the mock got. */
function openings(mock) {
  return mock
    .starts()
    .map((pid) => JSON.parse(mock.journal().find((entry) => entry.pid === pid && entry.line).line).method);
}

const CASES = [
  { probe: "error", era: "legacy", expected: ["server/discover", "initialize"] },
  { probe: "exit", era: "legacy", expected: ["server/discover", "initialize", "initialize"] },
  { probe: "sulk", era: "legacy", expected: ["server/discover", "initialize", "initialize"] },
  { probe: "silence", era: "legacy", expected: ["server/discover", "server/discover"] },
  { era: "modern", expected: ["server/discover", "server/discover"] },
];

for (const { expected, ...options } of CASES) {
  test(`a ${options.era} server that meets the probe with ${options.probe ?? "a result"}`, async (t) => {
    const deck = new Deck(t);
    const mock = deck.mock(options);
    deck.configure({ mock });
    for (const daemon of ["first", "second"]) {
      assert.equal(await deck.call("mock", "echo", { text: daemon }), daemon);
      const { era, failure } = await deck.server("mock");
      assert.deepEqual([era, failure], [options.era, null]);
      await deck.json("daemon", "stop");
    }
    assert.deepEqual(openings(mock), expected);
  });
}

test("a modern server that is slower to start than the probe's patience is still modern", async (t) => {
  const deck = new Deck(t);
  const [gate, inbox] = [join(deck.root, "gate"), join(deck.root, "stdin")];
  const mock = deck.mock({ era: "both", gate });
  deck.configure({
    slow: { command: "/bin/sh", args: ["-c", 'tee "$0" | "$@"', inbox, mock.command, ...mock.args] },
  });
  const calling = deck.call("slow", "about");
  await eventually(
    "the fallback",
    () => existsSync(inbox) && readFileSync(inbox, "utf8").includes('"initialize"'),
  );
  writeFileSync(gate, "");
  assert.equal(JSON.parse(await calling).era, "modern");
  assert.equal(mock.starts().length, 1);
  assert.deepEqual(await deck.warnings("slow"), {});
});

test("a server that locks to the era of its first request speaks each host's own", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({ era: "both" });
  deck.configure({ mock });
  for (const era of ["legacy", "modern", "legacy"]) {
    assert.equal(JSON.parse(await (await rawHost(deck, "mock", { era })).text("about")).era, era);
  }
  assert.deepEqual(openings(mock), ["server/discover", "initialize", "server/discover", "initialize"]);
  assert.equal((await deck.server("mock")).era, "modern");
});

test("a server that was upgraded to the other era is found out", async (t) => {
  const deck = new Deck(t);
  const launcher = join(deck.root, "server");
  const install = ({ command, args }) =>
    writeFileSync(launcher, `#!/bin/sh\nexec '${[command, ...args].join("' '")}'\n`, { mode: 0o755 });
  deck.configure({ mock: { command: launcher } });
  for (const era of ["legacy", "modern", "legacy"]) {
    install(deck.mock({ era }));
    assert.equal((await deck.json("restart", "mock")).era, era);
    assert.equal("legacy-era" in (await deck.warnings("mock")), era === "legacy");
  }
});

test("`era` in the definition spares the probe", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({ probe: "exit" }, { era: "legacy" });
  deck.configure({ mock });
  await deck.json("start", "mock");
  assert.deepEqual(openings(mock), ["initialize"]);
});

test("a host's probe is answered: with a refusal if the host then speaks the server's own era", async (t) => {
  const deck = new Deck(t);
  const old = deck.mock();
  deck.configure({ old, new: deck.mock({ era: "modern" }) });
  const probe = async (server, name) => {
    const host = await silentHost(deck, server, { era: "modern", name });
    return Object.assign(await host.request("server/discover"), { host });
  };
  const { error, host } = await probe("old", "claude-code");
  assert.equal(error.code, -32601);
  host.era = "legacy";
  assert.equal(await (await host.shakeHands()).text("echo", { text: "plain" }), "plain");
  assert.equal(old.starts().length, 1);

  for (const [server, name] of [
    ["old", "modern-only"],
    ["new", "claude-code"],
  ]) {
    const { result } = await probe(server, name);
    assert.deepEqual(
      [result.supportedVersions, result._meta[`${META}serverInfo`].name],
      [["2026-07-28"], "mock"],
    );
  }
});

test("a modern request with a wrong or missing field gets the error of its era", async (t) => {
  const deck = new Deck(t);
  deck.configure({ mock: deck.mock() });
  const host = await silentHost(deck, "mock", { era: "modern" });
  const errorWith = async (_meta) => (await host.request("tools/list", { _meta })).error;
  const { code, data } = await errorWith({ [`${META}protocolVersion`]: "2031-01-01" });
  assert.deepEqual([code, data], [-32022, { supported: ["2026-07-28"], requested: "2031-01-01" }]);
  assert.equal((await errorWith({ [`${META}clientCapabilities`]: undefined })).code, -32602);
  assert.equal((await errorWith({ [`${META}logLevel`]: "loud" })).code, -32602);
  assert.equal((await host.request("ping")).error.code, -32601);
});

test("hosts that share a legacy process are each answered in their own revision", async (t) => {
  const deck = new Deck(t);
  const mock = deck.mock({}, { isolation: "shared" });
  deck.configure({ mock });
  const versions = ["2024-11-05", "2025-06-18", "1999-01-01"];
  const hosts = await Promise.all(versions.map((version) => rawHost(deck, "mock", { version })));
  assert.deepEqual(
    hosts.map((host) => host.handshake.result.protocolVersion),
    ["2024-11-05", "2025-06-18", "2025-11-25"],
  );
  assert.equal(mock.received("initialize").length, 1);
});
