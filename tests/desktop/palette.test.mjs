import assert from "node:assert/strict";
import { test } from "node:test";

import { openApp } from "./support/app.mjs";
import { passes } from "./support/passes.mjs";
import { Key } from "./support/webdriver.mjs";

const FIELD = "dialog [role=combobox]";
const CHOSEN = "dialog [aria-selected=true]";

test("the palette opens screens and controls servers with the keyboard alone", async (t) => {
  const { page, deck } = await openApp(t);
  deck.configure({ files: deck.mock(), github: deck.mock() });
  await page.shows("github", "aside");
  const closed = () => passes(async () => assert.equal(await page.count("dialog"), 0));
  async function find(words, chosen) {
    await page.session.pressTogether(Key.control, "k");
    await page.shows("Add a server", "dialog");
    await page.type(FIELD, words);
    await page.shows(chosen, CHOSEN);
  }

  await find("git start", /^Start github$/);
  await page.type(FIELD, Key.enter);
  await deck.reaches("github", "running");
  await closed();

  await find("files", /^files Idle$/);
  await page.type(FIELD, Key.down);
  await page.shows(/^Tools of files$/, CHOSEN);
  await page.type(FIELD, Key.down);
  await page.shows(/^Metrics of files$/, CHOSEN);
  await page.type(FIELD, Key.enter);
  await page.shows("Metrics", "main [aria-current]");
  await page.shows("files", "main h1");
  await closed();

  await page.goTo("Commands (Ctrl+K)");
  await page.type(FIELD, "<b>nothing");
  await page.shows("No screen, server or command has these words.", "dialog");
  await page.type(FIELD, Key.escape);
  await closed();
  assert.equal((await deck.server("files")).state, "idle");
});
