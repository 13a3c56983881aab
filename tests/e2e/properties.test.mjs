// Seeded property tests of the two promises that hold for every message.

import assert from "node:assert/strict";
import { test } from "node:test";

import fc from "fast-check";

import { ERAS, HOSTS } from "../support/clients.mjs";
import { Deck } from "../support/deck.mjs";
import { converse, elicit } from "../support/questions.mjs";
import { MODERN, META, rawHost } from "../support/raw-host.mjs";

const SEED = 20260728;

// JSON as text, since JavaScript's own values would lose just what is being tested.
const SPELLINGS = [
  "9007199254740993",
  "1.0",
  "-0",
  "1e400",
  "1E+2",
  "0.10",
  '"\\u0041\\/"',
  '"\\ud800"',
  '"é世界"',
  "true",
  "null",
];
const KEYS = ['"z"', '"10"', '"a"', '"2"', '"\\u0078"', '"com.example/key"', '"ключ"', '""'];
const { members } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...SPELLINGS),
    fc.array(tie("value"), { maxLength: 3 }).map((items) => `[${items.join(", ")}]`),
    tie("members").map((inner) => `{ ${inner.join(" ,")}}`),
  ),
  members: fc
    .uniqueArray(fc.tuple(fc.constantFrom(...KEYS), tie("value")), { selector: ([key]) => key, maxLength: 4 })
    .map((pairs) => pairs.map((pair) => pair.join(":"))),
}));

/** An object with these members among unknown ones, in any order. */
const objectWith = (...known) =>
  fc
    .tuple(members, ...known.map((member) => (typeof member === "string" ? fc.constant(member) : member)))
    .chain(([unknown, ...given]) =>
      fc.shuffledSubarray([...unknown, ...given], { minLength: unknown.length + given.length }),
    )
    .map((all) => `{${all.join(",")}}`);
const member = (key, value) => value.map((text) => `"${key}":${text}`);

function exchanges(era) {
  const fields =
    era === "modern" ? [`"${META}protocolVersion":"${MODERN}"`, `"${META}clientCapabilities":{}`] : [];
  const outcome = fc.oneof(
    member("result", objectWith(member("_meta", objectWith()))),
    member("error", objectWith('"code":7', '"message":"m"')),
  );
  const meta = member("_meta", objectWith(...fields, '"progressToken":TOKEN'));
  return fc.record({
    id: fc.constantFrom('"text"', '"\\u0061"', "0", "9007199254740993", "4.0"),
    token: fc.constantFrom('"t"', "1.0", "9007199254740993"),
    request: objectWith(
      '"jsonrpc":"2.0"',
      '"id":OWN',
      '"method":"vendor/verbatim"',
      member("params", objectWith('"line":LINE', meta)),
    ),
    progress: objectWith(
      '"jsonrpc":"2.0"',
      '"method":"notifications/progress"',
      member("params", objectWith('"progressToken":ID', '"progress":1.0')),
    ),
    response: objectWith('"jsonrpc":"2.0"', '"id":ID', outcome),
  });
}

for (const kind of HOSTS) {
  test(`a ${kind.era} message leaves as it came, but for its id and token, on the ${kind.door} door`, async (t) => {
    const deck = new Deck(t);
    const mock = deck.mock({ era: kind.era });
    deck.configure({ mock });
    const host = await rawHost(deck, "mock", kind);
    const passesUnchanged = async ({ id, token, request, progress, response }) => {
      const requestWith = (id, token) =>
        request
          .replace("OWN", id)
          .replace("TOKEN", token)
          .replace("LINE", () => JSON.stringify(`${progress}\n${response}`));
      host.send(requestWith(id, token));
      assert.equal((await host.next("notifications/progress")).line, progress.replace("ID", token));
      assert.equal((await host.answerTo(JSON.parse(id))).line, response.replace("ID", id));
      const { line } = mock.journal().findLast((entry) => entry.line?.includes("vendor/verbatim"));
      assert.equal(line, requestWith(JSON.parse(line).id, JSON.parse(line).id));
    };
    await fc.assert(fc.asyncProperty(exchanges(kind.era), passesUnchanged), { seed: SEED, numRuns: 100 });
  });
}

const HOST_COUNT = 8;
const step = fc.record({ host: fc.nat(HOST_COUNT - 1), action: fc.constantFrom("echo", "progress", "ask") });
/** The calls of one wave run at once, each from another host. */
const waves = fc.array(fc.uniqueArray(step, { selector: ({ host }) => host, minLength: 1 }), {
  minLength: 1,
  maxLength: 4,
});

for (const era of ERAS) {
  test(`on one shared ${era} instance, each answer, progress event and question reaches only its owner`, async (t) => {
    const deck = new Deck(t);
    const mock = deck.mock({ era }, { isolation: "shared" });
    deck.configure({ mock });
    const kinds = Array.from({ length: HOST_COUNT }, (_, index) => ({
      ...HOSTS[index % HOSTS.length],
      name: `host ${index}`,
    }));
    const hosts = await Promise.all(
      kinds.map((kind) => rawHost(deck, "mock", { ...kind, capabilities: { elicitation: {} } })),
    );
    const questions = { answered: 0, refused: 0 };
    let serial = 0;

    async function perform({ host: index, action }, isAlone) {
      const [host, text] = [hosts[index], `<${index}:${++serial}>`];
      if (action === "ask") {
        const { result } = await converse(host, "ask", { rounds: [[elicit(text)]] }, ({ params }) => ({
          heard: params.message,
          by: index,
        }));
        const [answer] = JSON.parse(result.content[0].text);
        questions[answer.refused ? "refused" : "answered"] += 1;
        if (!answer.refused || isAlone || era === "modern")
          assert.deepEqual(answer, { heard: text, by: index });
        return;
      }
      const call =
        action === "echo"
          ? ["echo", { text }]
          : ["wait", { text, steps: 2, until: deck.root }, { _meta: { progressToken: "same" } }];
      assert.equal(await host.text(...call), text);
      assert.equal(
        host.seen("notifications/progress").filter(({ params }) => params.message === text).length,
        action === "echo" ? 0 : 2,
      );
    }

    const reachesOwners = async (waves) => {
      for (const wave of waves) await Promise.all(wave.map((step) => perform(step, wave.length === 1)));
    };
    await fc.assert(fc.asyncProperty(waves, reachesOwners), { seed: SEED, numRuns: 60 });
    for (const [index, host] of hosts.entries()) {
      const owners = host.inbox.all.flatMap((message) =>
        [...(message.line ?? "").matchAll(/<(\d+):/g)].map((match) => Number(match[1])),
      );
      assert.deepEqual(new Set(owners), new Set([index]));
    }
    assert.equal(mock.starts().length, 1);
    assert.ok(questions.answered > 0, JSON.stringify(questions));
  });
}
