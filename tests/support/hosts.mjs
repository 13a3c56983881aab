// Hosts' files in a deck's home, and what a host does with an entry.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { eventually } from "./wait.mjs";

/** Writes a file, given by its path from the user's home. */
export function hostFile(deck, name, contents) {
  const path = resolve(deck.home, name);
  const write = (contents) =>
    writeFileSync(path, typeof contents === "string" ? contents : `${JSON.stringify(contents, null, 2)}\n`);
  mkdirSync(dirname(path), { recursive: true });
  write(contents);
  const text = () => readFileSync(path, "utf8");
  const json = () => JSON.parse(text());
  const edit = (change) => {
    const document = json();
    change(document);
    write(document);
  };
  return { path, original: text(), text, json, write, edit };
}

export const listed = async (deck, host) => (await deck.json("hosts", "list", host)).hosts[0];

export async function states(deck, host) {
  const entries = (await listed(deck, host)).files.flatMap((file) => file.entries);
  return Object.fromEntries(entries.map(({ name, state }) => [name, state]));
}

/** Runs an entry as a host would, and gives what the mock server says of itself. */
export async function about(deck, { command, args, env }, { cwd = deck.home, name = "test" } = {}) {
  const client = new Client({ name, version: "1" });
  await client.connect(new StdioClientTransport({ command, args, cwd, env: { ...deck.env, ...env } }));
  deck.onClose(() => client.close());
  return JSON.parse((await client.callTool({ name: "about", arguments: {} })).content[0].text);
}

/** Syncs a mock server to a real host, lets `visit` run the host, and checks that it came through mcpdeck. */
export async function assertHostConnects(deck, host, visit) {
  const probe = deck.mock();
  deck.configure({ probe });
  await deck.json("hosts", "sync", host);
  assert.equal((await listed(deck, host)).last_seen, null);
  const began = Date.now();
  // The entry must be enough to find this deck.
  await visit({
    cwd: deck.home,
    env: { ...deck.env, MCPDECK_HOME: undefined, PATH: `${dirname(process.execPath)}:${deck.env.PATH}` },
  });
  await eventually(`${host} to be connected`, async () => (await listed(deck, host)).connected);
  assert.ok((await listed(deck, host)).last_seen >= began);
  assert.ok(probe.starts().length > 0);
}
