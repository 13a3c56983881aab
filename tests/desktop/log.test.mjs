import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { script } from "../support/programs.mjs";
import { openApp } from "./support/app.mjs";
import { talker, TALKER } from "./support/servers.mjs";
import { Key } from "./support/webdriver.mjs";

const LOG = "[role=log]";

test("the log follows its tail, stays bounded, and holds still for a reader", async (t) => {
  const { page, deck } = await openApp(t, { talker });
  await page.goTo("talker");
  await page.press("Log");
  await deck.call("talker", "say", { text: "first words" });
  await page.shows("first words", LOG);

  await deck.call("talker", "count", { from: 1, to: 6000 });
  await page.shows("line 6000.", LOG);
  await page.shows("Last 5,000 lines");
  assert.ok((await page.count(`${LOG} .line`)) < 200);

  await page.type(LOG, Key.home);
  await page.shows("line 1001.", LOG);
  await deck.call("talker", "count", { from: 6001, to: 6100 });
  await page.press("Follow the log");
  await page.shows("line 6100.", LOG);

  // Lines that wrap are taller than the list expects.
  await deck.call("talker", "say", { text: `${"word ".repeat(300)}\n`.repeat(40) + "last words" });
  await page.shows("last words", LOG);
});

test("the log is in view while a server starts", async (t) => {
  const { page, deck } = await openApp(t, { slow: script(TALKER, "downloaded") });
  await page.goTo("slow");
  await page.press("Start");
  await page.shows("downloading packages", LOG);
  await page.shows("Starting", "header");

  await writeFile(join(deck.home, "downloaded"), "");
  await page.shows("Running", "header");
});
