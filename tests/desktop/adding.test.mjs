/* global ClipboardEvent, DataTransfer, document */

// Pasting a server, and testing it before it is saved.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { withOAuth } from "../support/bundled.mjs";
import { allGone } from "../support/processes.mjs";
import { openApp } from "./support/app.mjs";
import { Key } from "./support/webdriver.mjs";

const PASTE = "input[placeholder^=JSON]";
const [TOKEN, KEY] = ["t0ken-from-the-readme", "k3y-in-an-argument"];

/** The browser's own paste event: a clipboard cannot be filled from outside the window. */
const paste = (page, text) =>
  page.session.run(
    (selector, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      document
        .querySelector(selector)
        .dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    },
    PASTE,
    text,
  );

test("a pasted snippet is tested without a trace, and saved with its credentials in the keychain", async (t) => {
  const { page, deck } = await openApp(t);
  await deck.setSecret("wiki-api-key", "another server's value");
  const mock = deck.mock();
  const wiki = {
    command: mock.command,
    args: [...mock.args, "--api-key", KEY],
    env: { WIKI_TOKEN: "<YOUR_TOKEN>" },
  };
  await page.press("Add server");
  await page.shows("Paste from a README");
  await paste(
    page,
    JSON.stringify({ mcpServers: { other: { url: "http://127.0.0.1:9/mcp" }, wiki } }, null, 2),
  );
  await page.press("wiki");
  await page.shows("Secret api-key");
  assert.doesNotMatch(`${await page.text()} ${await page.valueOf("Command")}`, new RegExp(KEY));

  await page.press("Test");
  await page.shows("The secret WIKI_TOKEN has no value", "[role=alert]");
  await page.fill("Variable 1 value", TOKEN);
  await page.press("Test");
  await page.shows(/It works, in the legacy era, with \d+ tools\. .*echo/, "footer");
  await allGone(mock.starts());
  assert.deepEqual(
    [(await deck.json("status")).servers, (await deck.json("secret", "list")).secrets.length],
    [[], 1],
  );

  await page.press("Add server");
  await page.shows("wiki", "main h1");
  assert.match(
    readFileSync(deck.configFile, "utf8"),
    /\$\{secret:wiki-api-key-2\}.*\$\{secret:wiki-wiki-token\}/s,
  );
  await deck.json("start", "wiki");
  const [command, environment] = ["cmdline", "environ"].map((file) =>
    readFileSync(`/proc/${mock.starts().at(-1)}/${file}`, "utf8"),
  );
  assert.ok(command.includes(KEY) && environment.includes(`WIKI_TOKEN=${TOKEN}`));
  assert.deepEqual([...deck.filesWith(TOKEN), ...deck.filesWith(KEY)], []);
});

test("a test says why a server fails, or that it wants a login", async (t) => {
  const { page, deck } = await openApp(t);
  await page.press("Add server");
  await page.shows("Paste from a README");
  await paste(page, '{ "mcpServers": ');
  await page.shows("this is not JSON", "[role=alert]");

  await page.type(PASTE, `MY_TOKEN=${TOKEN} sh -c 'echo "<b>bad $MY_TOKEN" >&2; exit 3'${Key.enter}`);
  await page.shows("The form is filled in");
  await page.press("Test");
  await page.shows(/It exited with status 3.*<b>bad \[redacted\]/, "footer");

  await paste(page, (await withOAuth(deck, "notes")).url);
  await page.shows("It runs elsewhere");
  await page.press("Test");
  await page.shows("wants a login", "footer");
  assert.equal(
    existsSync(deck.configFile) && readFileSync(deck.configFile, "utf8").includes("[servers"),
    false,
  );
});
