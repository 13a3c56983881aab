// A profile that offers a search tool in place of its list.

import assert from "node:assert/strict";
import { test } from "node:test";

import { connectClient, HOSTS } from "../support/clients.mjs";
import { Deck } from "../support/deck.mjs";
import { ECHO, INSTRUCTIONS, listing, READ_FILE } from "../support/listing.mjs";
import { ALL_CAPABILITIES, converse, elicit } from "../support/questions.mjs";
import { rawHost } from "../support/raw-host.mjs";
import { eventually } from "../support/wait.mjs";

const READ = { ...READ_FILE, annotations: { readOnlyHint: true } };
const ERASE = { ...ECHO, name: "eraseFile", description: "Deletes a file for good." };
const FOR_APP = { ...READ, name: "read_file_part", _meta: { ui: { visibility: ["app"] } } };
const searching = (...servers) => ({ "profiles.work": { servers, search: true } });
const search = async (host, query, more) => JSON.parse(await host.text("search_tools", { query, ...more }));

for (const host of HOSTS) {
  test(`a tool is found and run, and a write never runs as a read: ${host.era} client, ${host.door}`, async (t) => {
    const deck = new Deck(t);
    const files = listing(deck, "files", { tools: [ECHO, ERASE, READ, FOR_APP], instructions: INSTRUCTIONS });
    deck.configure({ files }, searching("files"));
    await deck.json("tools", "files");
    const client = await connectClient(deck, "work", host);
    assert.deepEqual(
      (await client.listTools()).tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]),
      [
        ["search_tools", true],
        ["call_read_tool", true],
        ["call_write_tool", false],
      ],
    );
    const found = await search(client, "reading files", { limit: 2 });
    assert.deepEqual(found.tools[0], { ...READ_FILE, name: "files__read_file", call_with: "call_read_tool" });
    assert.deepEqual(
      [found.tools[1].name, found.tools[1].call_with],
      ["files__eraseFile", "call_write_tool"],
    );
    assert.deepEqual(found.instructions, { files: INSTRUCTIONS });

    assert.equal(await client.text("call_read_tool", { name: "files__read_file" }), "ran read_file");
    for (const name of ["files__eraseFile", "files__read_file_part", "eraseFile"])
      assert.equal((await client.call("call_read_tool", { name })).isError, true);
    assert.equal(
      await client.text("call_write_tool", { name: "files__eraseFile", arguments: {} }),
      "ran eraseFile",
    );
    assert.deepEqual(files.called(), ["read_file", "eraseFile"]);
    assert.deepEqual(Object.keys(await deck.metrics("files")).sort(), ["eraseFile", "read_file"]);
  });
}

test("search follows a server's list and the switches, and says what is wrong with a request", async (t) => {
  const deck = new Deck(t);
  const files = listing(deck, "files", { tools: [READ] });
  deck.configure({ files }, searching("files"));
  const host = await rawHost(deck, "work");
  await host.text("files__read_file");
  assert.match((await search(host, "delete")).hint, /No tool matches/);
  files.offer({ tools: [READ, ERASE] });
  await eventually("the new tool", async () => (await search(host, "delete")).tools.length === 1);
  await deck.json("hide", "files", "eraseFile", "--profile", "work");
  assert.deepEqual(
    (await search(host, "eraseFile")).tools.map(({ name }) => name),
    ["files__read_file"],
  );

  const flaws = [
    ["search_tools", {}, /`query` must/],
    ["search_tools", { query: "x".repeat(5000) }, /at most 4096 bytes/],
    ["search_tools", { query: "file", limit: 0 }, /from 1 to 25/],
    ["call_read_tool", { name: "files__read_file", arguments: "{}" }, /must be an object/],
  ];
  for (const [tool, args, message] of flaws) assert.match(await host.text(tool, args), message);
});

test("a tool's questions pass through the call tool", async (t) => {
  const deck = new Deck(t);
  deck.configure({ old: deck.mock(), young: deck.mock({ era: "modern" }) }, searching("old", "young"));
  const host = await rawHost(deck, "work", { era: "modern", capabilities: ALL_CAPABILITIES });
  for (const server of ["old", "young"]) await host.text(`${server}__echo`, { text: "started" });
  for (const server of ["old", "young"]) {
    const call = { name: `${server}__ask`, arguments: { rounds: [[elicit("Sure?")]] } };
    const { result } = await converse(host, "call_write_tool", call, () => ({ action: "decline" }));
    assert.equal(result.content[0].text, '[{"action":"decline"}]');
  }
});

test("500 tools cost over 95% fewer tokens behind search", async (t) => {
  const deck = new Deck(t);
  const tools = Array.from({ length: 500 }, (_, index) => ({ ...READ_FILE, name: `read_${index}` }));
  deck.configure({ files: listing(deck, "files", { tools }) }, searching("files"));
  const whole = (await deck.json("tokens", "files")).servers[0].cost.total;
  const [{ tokens, tokens_saved, tool_count }] = (await deck.json("profile", "list")).profiles;
  assert.deepEqual([tool_count, tokens + tokens_saved], [500, whole]);
  assert.ok(tokens > 100 && tokens < whole / 20, `${tokens} of ${whole}`);
});
