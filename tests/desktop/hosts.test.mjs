import assert from "node:assert/strict";
import { test } from "node:test";

import { hostFile } from "../support/hosts.mjs";
import { openApp } from "./support/app.mjs";
import { talker } from "./support/servers.mjs";

const TOKEN = "correct-horse-battery-staple";

test("the first run takes over what the hosts have, and then shows drift", async (t) => {
  const { page, deck, keyring } = await openApp(t);
  const server = { ...talker, env: { TOKEN } };
  const cursor = hostFile(deck, ".cursor/mcp.json", {
    mcpServers: { talker: server, spare: { command: "x" } },
  });
  const claude = hostFile(deck, ".claude.json", { mcpServers: { talker: server } });
  await page.goTo("Secrets");
  await page.shows("No secrets");
  await page.goTo("Servers");
  await page.shows("Found 2 servers in 2 hosts, 1 token in plain text");
  await page.press("Review import");
  await page.showsRow("Found servers", { Server: /talker/, "Found in": "claude-code, cursor" });
  await page.press("spare");
  await page.shows("You left it out");
  assert.ok(!(await page.session.run(() => globalThis.document.body.textContent)).includes(TOKEN));
  await page.press("Import and sync");
  await page.shows("Imported 1 server. Changed 3 files.");
  await page.shows("Cursor: restart it");
  assert.equal(await keyring.lookup("talker-token"), TOKEN);
  assert.equal(await deck.call("talker", "env", { name: "TOKEN" }), TOKEN);
  assert.ok(!(cursor.text() + claude.text()).includes(TOKEN));

  await page.press("Show hosts");
  await page.shows("spare Not imported");
  await page.press("talker in Claude Code");
  await page.shows("talker Not synced");
  await page.press("Sync all");
  await page.shows("Changes to 1 file");
  cursor.edit(({ mcpServers }) => mcpServers.talker.args.push("--mine"));
  await page.shows("Overwrite what was edited by hand");
  await page.press("Write files");
  await page.shows("Changed 1 file.");
  assert.deepEqual(claude.json().mcpServers, {});
  await page.press("Show hosts");
  await page.shows("talker Edited by hand");

  await page.press("Undo sync");
  await page.press("Undo changes");
  await page.shows("Changed 1 file.");
  assert.deepEqual(claude.json().mcpServers.talker.args, ["connect", "talker"]);
});

test("a host is moved to the HTTP door and ejected, and a file from an unusual place is imported", async (t) => {
  const { page, deck } = await openApp(t);
  const cursor = hostFile(deck, ".cursor/mcp.json", { mcpServers: { talker } });
  hostFile(deck, "old setup/mcp.json", { mcpServers: { second: { command: "second" } } });
  await deck.json("hosts", "import", "--sync");
  const carryOut = async (verb) => {
    await page.press(verb);
    await page.press("Show hosts");
  };

  await page.goTo("Hosts");
  await page.press("Use HTTP");
  await carryOut("Write files");
  assert.deepEqual(cursor.json().mcpServers.talker, await deck.json("url", "talker"));

  await page.press("Eject");
  await carryOut("Write direct entries");
  assert.deepEqual(cursor.json().mcpServers.talker, talker);

  await page.press("Import a file");
  await page.fill("File", "~/old setup/mcp.json");
  await page.press("Review");
  await page.showsRow("Found servers", { Server: /second/ });
  await carryOut("Import and sync");
  assert.equal((await deck.server("second")).target, "second");
});
