// The bundled servers, and mcpdeck's own doors in front of them, against the checklist.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { audit, having } from "../support/audit.mjs";
import { withOAuth } from "../support/bundled.mjs";
import { Deck } from "../support/deck.mjs";
import { MCPDECK } from "../support/programs.mjs";

const NOTES = fileURLToPath(new URL("../../servers/notes", import.meta.url));
const WITH_CASES = ["--call", "--file", join(NOTES, "audit.toml")];
/** These need the traffic of real hosts, an evaluation or publication. */
const OPEN = ["findable", "metrics", "near-miss", "three-hosts"];

function assertAllPass(report, exempt) {
  // A changed definition shows here; `--save-snapshot servers/notes/snapshot.json` accepts it.
  assert.deepEqual([having(report, "fail", "warn"), report.problems, report.code], [{}, [], 0]);
  const open = Object.entries(having(report, "not-observed", "manual")).filter(([id]) => !OPEN.includes(id));
  assert.deepEqual(open, []);
  assert.deepEqual(Object.keys(having(report, "not-applicable")).sort(), exempt);
  assert.ok(report.checks.every((check) => check.waiver === null));
}

test("notes passes every check on stdio", async (t) => {
  assertAllPass(await audit(new Deck(t), [...WITH_CASES, "--", "mcpdeck-notes"]), [
    "auth-extensions",
    "cimd",
    "http-headers",
    "http-sse",
    "http-stateless",
    "idle-timeouts",
    "local-origin",
    "resource-metadata",
    "scopes",
    "token-audience",
    "token-exchange",
  ]);
});

test("notes passes every check on HTTP with OAuth", async (t) => {
  const deck = new Deck(t);
  const { url, token } = await withOAuth(deck, "notes", {
    args: ["--import-root", NOTES, "--keep-alive", "0.5"],
  });
  const env = {
    NOTES_TOKEN: token(),
    NOTES_TOKEN_OTHER_USER: token({ subject: "second" }),
    NOTES_TOKEN_OTHER_AUDIENCE: token({ audience: "https://other.invalid/mcp" }),
    NOTES_TOKEN_READ: token({ scopes: ["notes:read"] }),
    NOTES_TOKEN_WRITE: token({ scopes: ["notes:write"] }),
  };
  const report = await audit(deck, [...WITH_CASES, "--url", url], { env });
  assertAllPass(report, ["stdio-clean"]);
  assert.deepEqual(
    Object.values(env).filter((value) => report.stdout.includes(value)),
    [],
  );
});

test("deck gets no fail and no warning, on stdio and on HTTP with OAuth", async (t) => {
  const deck = new Deck(t);
  await deck.json("add", "deck", "--bundled");
  const { url, token } = await withOAuth(deck, "deck");
  for (const target of [["deck"], ["--url", url, "--header", `Authorization: Bearer ${token()}`]]) {
    const report = await audit(deck, ["--call", ...target]);
    assert.deepEqual([having(report, "fail", "warn"), report.problems], [{}, []]);
    assert.equal(report.check["two-answers"].status, "pass");
  }
  assert.match(await deck.call("deck", "get_audit", { server: "deck" }), /pass/);
});

for (const name of ["notes", "deck"]) {
  test(`neither door fails in front of ${name}`, async (t) => {
    const deck = new Deck(t);
    await deck.json("add", name, "--bundled");
    const { url, headers } = await deck.json("url", name);
    const header = Object.entries(headers).flatMap(([key, value]) => ["--header", `${key}: ${value}`]);
    const calls = name === "notes" ? WITH_CASES : ["--call"];
    for (const door of [
      ["--", MCPDECK, "connect", name],
      ["--url", url, ...header],
    ]) {
      const report = await audit(deck, [...calls, ...door]);
      assert.deepEqual([having(report, "fail"), report.problems, report.era], [{}, [], "modern"]);
    }
  });
}
