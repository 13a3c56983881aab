import assert from "node:assert/strict";
import { test } from "node:test";

import { hostFile } from "../support/hosts.mjs";
import { ECHO, INSTRUCTIONS, READ_FILE, listing } from "../support/listing.mjs";
import { ROOTS, converse } from "../support/questions.mjs";
import { rawHost } from "../support/raw-host.mjs";
import { openApp } from "./support/app.mjs";

test("the support matrix follows the hosts, and names those that would break", async (t) => {
  const { page, deck } = await openApp(t);
  deck.configure({ mock: deck.mock({ era: "modern" }), unused: deck.mock() });
  await page.goTo("Support matrix");
  await page.shows("No host has connected yet");

  const capabilities = { roots: {}, extensions: { "io.modelcontextprotocol/ui": {} } };
  const host = await rawHost(deck, "mock", { name: "<b>editor</b>", capabilities });
  await converse(host, "ask", { rounds: [[ROOTS]] }, () => ({ roots: [] }));
  await page.showsRow("Hosts by version", {
    Host: "<b>editor</b> 1",
    Revision: "2025-11-25",
    Declares: "roots io.modelcontextprotocol/ui",
  });
  await page.showsRow("Features by server", {
    Server: "mock",
    Roots: "Not yet <b>editor</b>",
    Sampling: "Yes",
  });
  await page.showsRow("Features by server", { Server: "unused", "Legacy era": "Unknown" });

  await page.press("mock");
  await page.shows(/bridge.*directly.*Would break <b>editor<\/b> 1/, "[aria-label='Legacy era']");
  await page.shows(/the server asked it for roots · last seen \d+ s ago/, "[aria-label=Roots]");
  assert.equal(await page.count("b"), 0);
});

test("token costs show for each tool, server and host", async (t) => {
  const { page, deck } = await openApp(t);
  deck.configure({ files: listing(deck, "files", { tools: [ECHO, READ_FILE], instructions: INSTRUCTIONS }) });
  hostFile(deck, ".cursor/mcp.json", {});
  await deck.json("hosts", "sync");
  await page.goTo("Hosts");
  await page.showsRow("Tokens by host", { Host: "Cursor", Servers: "files not counted", Tokens: "0+" });

  await page.goTo("files");
  await page.press("Count now");
  await page.showsRow("Tokens by tool", { Tool: "read_file", Tokens: "41" });
  await page.showsRow("Tokens by tool", { Tool: "Instructions", Tokens: "5" });
  await page.shows("65 on each turn, by o200k_base");

  await page.goTo("Servers");
  await page.showsRow("Servers", { Server: /^files/, Tokens: "65" });
  await page.shows("o200k_base");
  await page.goTo("Hosts");
  await page.showsRow("Tokens by host", { Host: "Cursor", Servers: "files 65", Tokens: "65" });
});
