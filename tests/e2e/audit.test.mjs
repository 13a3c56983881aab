// `mcpdeck audit` as a command: its targets, outputs and files, and servers that are in trouble.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { audit, evidenceOf, having, items, planFor, target } from "../support/audit.mjs";
import { Deck } from "../support/deck.mjs";
import { allGone } from "../support/processes.mjs";
import { EVERYTHING, FILESYSTEM, TIME } from "../support/programs.mjs";
import { startRemote } from "../support/remote.mjs";
import { eventually } from "../support/wait.mjs";

const called = (deck) =>
  [
    ...new Set(
      items(deck)
        .received()
        .filter((request) => request.method === "tools/call")
        .map((request) => request.params.name),
    ),
  ].sort();
const pidsOf = (deck) => [
  ...new Set(
    items(deck)
      .received()
      .map((request) => request.pid),
  ),
];

function write(deck, name, text) {
  writeFileSync(join(deck.home, name), text);
  return name;
}

test("by default no tool runs, no daemon starts, and nothing passes without evidence", async (t) => {
  const deck = new Deck(t);
  for (const on of ["stdio", "http"]) {
    const report = await audit(deck, ["--file", planFor(deck).file, ...target(deck, { on })]);
    assert.deepEqual(
      [report.code, report.checks.length, report.era, report.transport],
      [0, 65, "modern", on],
    );
    for (const id of [
      "two-answers",
      "input-validation",
      "request-state",
      "progress",
      "cancellation",
      "tasks",
      "deprecated-features",
    ]) {
      assert.equal(report.check[id].status, "not-observed", id);
      assert.match(evidenceOf(report.check[id]), /--call/);
    }
    assert.ok(report.checks.every((check) => check.evidence.length > 0));
  }
  assert.deepEqual(called(deck), []);
  assert.equal((await deck.run(["--json", "daemon", "status"])).stdout.includes('"running":false'), true);
  await allGone(pidsOf(deck));
});

test("--call runs only read-only tools, and not one whose name belies its hint", async (t) => {
  const deck = new Deck(t);
  await audit(deck, ["--call", ...target(deck, { flaws: ["annotations"] })]);
  assert.deepEqual(called(deck), [
    "export_archive",
    "fetch_page",
    "get_item",
    "mcpdeck_audit_no_such_tool",
    "show_board",
  ]);
});

test("--call sends no name that could reach a tool that writes", async (t) => {
  const [lone, twins] = [new Deck(t), new Deck(t)];
  await audit(lone, ["--call", ...target(lone, { flaws: ["habit/one-tool"] })]);
  assert.deepEqual(called(lone), []);
  await audit(twins, ["--call", ...target(twins, { flaws: ["habit/twin-names"] })]);
  assert.deepEqual(called(twins), ["export_archive", "fetch_page", "get_item", "mcpdeck_audit_no_such_tool"]);
});

test("a destructive tool gets no arguments but those of its cases", async (t) => {
  const deck = new Deck(t);
  await audit(deck, ["--call", "--file", planFor(deck).file, ...target(deck)]);
  const calls = items(deck)
    .received()
    .filter((request) => request.params?.name === "delete_item");
  assert.deepEqual([...new Set(calls.map((call) => call.params.arguments.id))], ["item-1", "item-2"]);
});

test("a finding has the tool, the request, the answer and a fix", async (t) => {
  const deck = new Deck(t);
  const { check } = await audit(deck, ["--call", ...target(deck, { flaws: ["two-answers"] })]);
  const [{ subject, request, answer, broken, message }] = check["two-answers"].evidence;
  assert.deepEqual(
    [subject, broken, request],
    ["get_item", "must", 'tools/call {"name":"get_item","arguments":{"id":"item-1"}}'],
  );
  assert.match(`${message} ${answer} ${check["two-answers"].fix}`, /\/title.*"title":7.*Validate/);
});

test("--fail-on sets the level, and a waiver keeps the finding but not the exit status", async (t) => {
  const deck = new Deck(t);
  const codes = async (flaw, ...args) => {
    const levels = ["must", "should", "practice", "never"];
    return (
      await Promise.all(
        levels.map((level) => audit(deck, ["--fail-on", level, ...args, ...target(deck, { flaws: [flaw] })])),
      )
    ).map((report) => report.code);
  };
  assert.deepEqual(await codes("stdio-clean"), [1, 1, 1, 0]);
  assert.deepEqual(await codes("server-info"), [0, 1, 1, 0]);
  assert.deepEqual(await codes("instructions"), [0, 0, 1, 0]);
  const file = write(
    deck,
    "a.toml",
    '\uFEFF# Known\r\n[waivers]\r\nstdio-clean = "Une bannière, à ôter."\r\n',
  );
  const { code, check } = await audit(deck, ["--file", file, ...target(deck, { flaws: ["stdio-clean"] })]);
  assert.deepEqual(
    [code, check["stdio-clean"].status, check["stdio-clean"].waiver],
    [0, "fail", "Une bannière, à ôter."],
  );
});

test("an author's answer is recorded, and cannot stand in for what can be seen", async (t) => {
  const deck = new Deck(t);
  const unasked = await audit(deck, target(deck));
  assert.equal(unasked.check["no-early-effects"].status, "manual");
  assert.match(unasked.check["no-early-effects"].question, /last round\?/);
  const answers = (holds) =>
    write(
      deck,
      "a.toml",
      ["no-early-effects", "input-validation"]
        .map((id) => `[answers.${id}]\nholds = ${holds}\nbecause = "So it is."\n`)
        .join(""),
    );
  const statuses = ({ check }) => [check["no-early-effects"].status, check["input-validation"].status];
  const yes = await audit(deck, ["--file", answers(true), ...target(deck)]);
  assert.deepEqual(statuses(yes), ["pass", "not-observed"]);
  assert.match(evidenceOf(yes.check["no-early-effects"]), /the author says yes: So it is\./);
  assert.deepEqual(statuses(await audit(deck, ["--file", answers(false), ...target(deck)])), [
    "warn",
    "fail",
  ]);
});

test("wrong input is refused with its cause", async (t) => {
  const deck = new Deck(t);
  const files = [
    ['[waivers]\ncache-hint = "x"', /no check "cache-hint"; the nearest is "cache-hints"/],
    ['[waivers]\nlisten = " "', /`waivers.listen` needs a reason/],
    ['[answers.listen]\nholds = true\nbecause = "x"', /`listen` asks no question/],
    ['\n[[cases]]\ntool = "a"', /line 2: unknown field `cases`/],
    ['idle\u00a0= "1s"', /line 1: .*this line has U\+00A0/],
    ["idle = “1s”", /this line has U\+201C/],
    ['idle = "soon"', /a time such as "30s"/],
    ['[tokens]\nmain = "eyJ.secret-value"', /^(?!.*secret-value).*name of an environment variable/s],
  ];
  for (const [text, cause] of files) {
    assert.match(await deck.fails(2, "audit", "--file", write(deck, "a.toml", text), ...target(deck)), cause);
  }
  for (const [text, cause] of [
    ['idle = "1s"', /is no snapshot: it is not JSON.*--save-snapshot/s],
    ["\n", /it is empty/],
    ['{"snapshot":null}', /an audit that could not read the server's lists/],
  ]) {
    const file = write(deck, "a.json", text);
    assert.match(await deck.fails(2, "audit", "--baseline", file, ...target(deck)), cause);
  }
  assert.match(await deck.fails(2, "audit", "--", "no-such-program"), /not on PATH/);
  assert.match(await deck.fails(2, "audit", "--url", "ftp://127.0.0.1/"), /http:\/\//);
  assert.match(await deck.fails(2, "audit", "nobody"), /no server named "nobody"/);
  assert.deepEqual(items(deck).received(), []);
});

test("a case that does not do what it says is a problem", async (t) => {
  const deck = new Deck(t);
  const file = write(
    deck,
    "a.toml",
    '[[case]]\ntool = "gone"\n[[case]]\ntool = "add_item"\n[[case]]\ntool = "get_item"\narguments = { id = "${id}" }',
  );
  const { problems, code } = await audit(deck, ["--call", "--file", file, ...target(deck)]);
  assert.match(
    problems.join("\n"),
    /^Case 1 .* does not list\.\nCase 2 .* did not succeed.*\nCase 3 .* uses \$\{id\}/,
  );
  assert.equal(code, 1);
});

test("--baseline finds renamed, removed, narrowed and redescribed tools", async (t) => {
  const deck = new Deck(t);
  const first = await audit(deck, ["--save-snapshot", "snapshot.json", ...target(deck)]);
  const flaws = ["version/renamed", "version/narrowed", "versioned-text"];
  for (const file of ["snapshot.json", write(deck, "report.json", `\uFEFF${first.stdout}`)]) {
    const { changes, check, code } = await audit(deck, ["--baseline", file, ...target(deck, { flaws })]);
    assert.deepEqual(
      changes.map(({ kind, subject, breaking }) => [kind, subject, breaking]),
      [
        ["renamed", "show_board", true],
        ["removed", "fetch_page", true],
        ["narrowed", "add_item", true],
        ["described", "get_item", false],
      ],
    );
    assert.deepEqual(
      [check["name-pattern"].status, check["versioned-text"].status, code],
      ["warn", "warn", 0],
    );
  }
  const next = await audit(deck, [
    "--baseline",
    "snapshot.json",
    "--fail-on-breaking",
    ...target(deck, { flaws: [...flaws, "version/next"] }),
  ]);
  assert.deepEqual([next.check["versioned-text"].status, next.code], ["pass", 1]);
});

test("no format shows a secret, or lets a server's text act as markup", async (t) => {
  const deck = new Deck(t);
  const [env, outputs] = [{ ITEMS_TOKEN: "a-value-of-no-known-shape" }, {}];
  for (const format of ["text", "json", "sarif", "markdown"]) {
    const args = [
      "audit",
      "--format",
      format,
      "--all",
      "--file",
      write(deck, "my audit.toml", ""),
      ...target(deck, { flaws: ["trouble/telltale"] }),
    ];
    const { code, stdout } = await deck.run(args, { env });
    assert.deepEqual(
      [code, stdout.includes(env.ITEMS_TOKEN), stdout.includes("\x1b")],
      [1, false, false],
      format,
    );
    outputs[format] = stdout;
  }
  assert.match(
    outputs.text,
    /^FAIL stdio-clean \(Transport\)\n {2}\[MUST\] .*<b>\[redacted\]<\/b>\n {2}fix: /m,
  );
  assert.match(outputs.markdown, /^### fail: \[stdio-clean\]\(https:.*\\<b\\>/ms);
  const [{ tool, results }] = JSON.parse(outputs.sarif).runs;
  assert.equal(tool.driver.rules.length, 65);
  assert.deepEqual(
    [results[0].ruleId, results[0].level, results[0].locations[0].physicalLocation.artifactLocation.uri],
    ["stdio-clean", "error", "my%20audit.toml"],
  );
});

test("a credential in the arguments is a finding, and is not shown", async (t) => {
  const deck = new Deck(t);
  const { command, args } = items(deck);
  const report = await audit(deck, ["--", command, ...args, "", "--api-key", "k3y-0f-n0-kn0wn-shape"]);
  assert.deepEqual([report.check["stdio-clean"].status, report.stdout.includes("k3y-0f")], ["warn", false]);
});

test("--explain needs no server", async (t) => {
  const deck = new Deck(t);
  assert.match(
    (await deck.run(["audit", "--explain", "cache-hints"])).stdout,
    /Level: MUST.*Why: .*Fix: .*Specification: https:/s,
  );
  assert.match(await deck.fails(2, "audit", "--explain", "caching"), /no check "caching"/);
  assert.equal(existsSync(join(deck.dir, "logs")), false);
});

describe("a server in trouble still gets a report", { concurrency: 2 }, () => {
  const troubles = [
    ["silent", /neither era: it gave no answer/, "discover", "not-observed"],
    [
      "crash",
      /At `completion\/complete` the server exited with status 7 \(stderr: out of cheese\)/,
      "same-lists",
      "pass",
    ],
    ["freeze", /At `completion\/complete` the server stopped answering/, "same-lists", "pass"],
    ["flood", /sent a message of more than 16 MiB/, "same-lists", "pass"],
    ["nested", /sent a message that the audit cannot read \(recursion limit/, "stdio-clean", "pass"],
    ["endless", /`tools\/list` could not be read whole/, "stable-lists", "warn"],
  ];
  for (const [name, problem, id, status] of troubles) {
    test(name, async (t) => {
      const deck = new Deck(t);
      const report = await audit(deck, [
        ...(name === "silent" ? ["--timeout", "3s"] : []),
        ...target(deck, { flaws: [`trouble/${name}`] }),
      ]);
      assert.match(report.problems.join(" "), problem);
      assert.deepEqual([report.check[id].status, report.checks.length, report.code], [status, 65, 1]);
      assert.deepEqual(having(report, ...(name === "silent" ? ["pass", "fail"] : ["fail"])), {});
      await allGone(pidsOf(deck));
    });
  }

  test("one that exits at once, and an address where nothing listens", async (t) => {
    const deck = new Deck(t);
    assert.match(
      (await audit(deck, ["--", "sh", "-c", "echo no key >&2; exit 4"])).problems[0],
      /exited with status 4 \(stderr: no key\)/,
    );
    assert.match(
      (await audit(deck, ["--url", "http://127.0.0.1:${port}/mcp"])).problems[0],
      /cannot be reached/,
    );
  });

  test("one that wants a token has its guard judged", async (t) => {
    const deck = new Deck(t);
    const { check, code } = await audit(deck, target(deck, { on: "oauth" }));
    assert.deepEqual(
      [check["resource-metadata"].status, check.cimd.status, check["tool-shape"].status, code],
      ["pass", "pass", "not-observed", 1],
    );
    assert.match(evidenceOf(check["tool-shape"]), /--header/);
  });

  test("a killed audit leaves no process", async (t) => {
    const deck = new Deck(t);
    const child = deck.spawn(["audit", ...target(deck, { flaws: ["trouble/freeze"] })]);
    await eventually("the freeze", () =>
      items(deck)
        .received()
        .some((request) => request.method === "completion/complete"),
    );
    child.kill("SIGKILL");
    await once(child, "exit");
    await allGone(pidsOf(deck));
  });
});

describe("a legacy server gets a migration list", { concurrency: 2 }, () => {
  for (const flaw of ["both-eras/legacy", "trouble/ignores-discover", "trouble/dies-of-discover"]) {
    test(flaw, async (t) => {
      const deck = new Deck(t);
      const report = await audit(deck, target(deck, { flaws: [flaw] }));
      assert.deepEqual([report.era, report.code, having(report, "fail")], ["legacy", 0, {}]);
      assert.deepEqual(
        [report.check.discover.status, report.check["both-eras"].status],
        ["not-applicable", "warn"],
      );
      assert.ok(
        ["discover", "cache-hints", "listen"].every((id) =>
          report.migration.some((step) => step.check === id),
        ),
      );
    });
  }

  test("which asks a host that declared nothing", async (t) => {
    const deck = new Deck(t);
    const report = await audit(deck, [
      "--call",
      ...target(deck, { flaws: ["both-eras/legacy", "trouble/asks-legacy"] }),
    ]);
    assert.deepEqual(Object.keys(having(report, "fail")), ["declared-input"]);
    assert.match(
      report.migration.find((step) => step.check === "mrtr-only").step,
      /It sent `elicitation\/create`/,
    );
  });

  for (const [http, transport, status] of [
    ["sse", "http-sse", "warn"],
    [true, "http", "pass"],
  ]) {
    test(`on ${transport}`, async (t) => {
      const deck = new Deck(t);
      const { url } = await startRemote(deck, { era: "legacy", http });
      const report = await audit(deck, ["--url", url]);
      assert.deepEqual(
        [report.transport, report.check["http-sse"].status, report.problems],
        [transport, status, []],
      );
      assert.ok(report.tokens.tools.length > 0);
    });
  }
});

test("published servers get no fail", async (t) => {
  const deck = new Deck(t);
  for (const command of [[process.execPath, EVERYTHING], [process.execPath, FILESYSTEM, deck.home], [TIME]]) {
    const report = await audit(deck, ["--call", "--", ...command]);
    assert.deepEqual(
      [having(report, "fail"), report.problems, report.check["two-answers"].status === "not-observed"],
      [{}, [], false],
    );
  }
});
