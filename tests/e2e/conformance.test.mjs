// The official conformance suite: against the HTTP door, and with mcpdeck's upstream code as the client.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { parse } from "yaml";

import { Deck } from "../support/deck.mjs";
import { built, installed } from "../support/programs.mjs";

const SUITE = installed("@modelcontextprotocol/conformance");
const requirementsOf = (revision) =>
  parse(readFileSync(join(SUITE, `requirements/${revision}.yaml`), "utf8"));

/** Runs the suite, which needs a newer Node than mcpdeck's tests do. */
async function runSuite(deck, ...args) {
  const out = deck.folder("results");
  const command = [join(SUITE, "dist/index.js"), ...args, "--output-dir", out];
  const { code, log } = await new Promise((resolve) =>
    execFile(
      installed(".bin/node"),
      command,
      { env: deck.env, cwd: deck.root, maxBuffer: 1 << 26 },
      (error, stdout) => resolve({ code: error?.code ?? 0, log: stdout.slice(-4000) }),
    ),
  );
  const files = readdirSync(out, { recursive: true }).filter((path) => path.endsWith("checks.json"));
  const nameOf = (path) => path.replace(/^server-/, "").replace(/-\d{4}-\d\d-\d\dT.*/, "");
  const checks = new Map(
    files.map((path) => [nameOf(path), JSON.parse(readFileSync(join(out, path), "utf8"))]),
  );
  const passes = (scenario) => {
    const statuses = checks.get(scenario)?.map((check) => check.status) ?? [];
    return statuses.length > 0 && !statuses.includes("FAILURE");
  };
  return { code, log, failuresAmong: (scenarios) => scenarios.filter((scenario) => !passes(scenario)) };
}

// docs/protocol.md gives the reason for each expected failure.
const SERVER_RUNS = [
  { revision: "2025-11-25", era: "legacy", scenarios: 30, failing: [] },
  { revision: "2025-11-25", era: "modern", scenarios: 30, failing: [] },
  { revision: "2026-07-28", era: "modern", scenarios: 37, failing: [], tasks: 10 },
  {
    revision: "2026-07-28",
    era: "legacy",
    scenarios: 37,
    failing: ["input-required-result-basic-elicitation"],
  },
];

for (const { revision, era, scenarios, failing, tasks } of SERVER_RUNS) {
  test(`the door meets the server requirements of ${revision} in front of a ${era} server`, async (t) => {
    const deck = new Deck(t);
    deck.configure(
      { fixture: { command: built("conformance-fixture"), args: ["--era", era] } },
      { http: { auth: "none" } },
    );
    const { url } = await deck.json("url", "fixture");
    const { code, log, failuresAmong } = await runSuite(
      deck,
      "server",
      "--url",
      url,
      "--requirements",
      revision,
    );

    const { server, not_scored } = requirementsOf(revision);
    assert.equal(server.length, scenarios);
    assert.deepEqual(failuresAmong(server), failing, log);
    assert.equal(code, Math.min(failing.length, 1), log);
    if (tasks) {
      const ofTasks = not_scored.map(({ scenario }) => scenario).filter((name) => name.startsWith("tasks-"));
      assert.equal(ofTasks.length, tasks);
      assert.deepEqual(failuresAmong(ofTasks), [], log);
    }
  });
}

for (const [revision, scenarios] of [
  ["2025-11-25", 18],
  ["2026-07-28", 32],
]) {
  test(`the upstream code meets the client requirements of ${revision}`, async (t) => {
    const { code, log, failuresAmong } = await runSuite(
      new Deck(t),
      "client",
      "--command",
      built("conformance-client"),
      "--requirements",
      revision,
    );
    const { client } = requirementsOf(revision);
    assert.equal(client.length, scenarios);
    assert.deepEqual([failuresAmong(client), code], [[], 0], log);
  });
}

for (const scenario of [
  "auth/client-credentials-jwt",
  "auth/client-credentials-basic",
  "auth/enterprise-managed-authorization",
]) {
  test(`the upstream code passes ${scenario}`, async (t) => {
    const { code, log, failuresAmong } = await runSuite(
      new Deck(t),
      "client",
      "--command",
      built("conformance-client"),
      "--scenario",
      scenario,
    );
    assert.deepEqual([failuresAmong([scenario]), code], [[], 0], log);
  });
}
