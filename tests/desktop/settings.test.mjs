import assert from "node:assert/strict";
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { startReceiver } from "../support/otlp.mjs";
import { openApp } from "./support/app.mjs";
import { passes } from "./support/passes.mjs";
import { talker } from "./support/servers.mjs";

const TOKEN = "Bearer correct-horse-battery-staple";
const STATE = "State of the export";
const call = (deck) => deck.call("talker", "env", { name: "HOME" });

test("the export is tested, saved, watched and turned off", async (t) => {
  const { page, deck, keyring } = await openApp(t, { talker });
  const receiver = await startReceiver(t);
  appendFileSync(deck.configFile, "# my note\n");
  const before = readFileSync(deck.configFile, "utf8");
  await page.goTo("Settings");
  await page.press("Export");
  await page.fill("Endpoint", "localhost:4318");
  await page.fill("Interval", "1s");
  await page.press("Add header");
  await page.fill("Header 1 name", "Authorization");
  await page.fill("Header 1 value", TOKEN);
  await page.press("Add attribute");
  await page.fill("Attribute 1 name", "team.name");
  await page.fill("Attribute 1 value", "core");
  await page.press("Save changes");
  await page.shows("must be an http:// or https:// address", "form [role=alert]");

  await page.fill("Endpoint", receiver.endpoint);
  await page.press("Send a test");
  await page.shows("The receiver took the test’s traces and metrics.");
  const { headers, resource } = await receiver.requests.take();
  assert.deepEqual([headers.authorization, resource["team.name"]], [TOKEN, "core"]);
  assert.equal(await keyring.lookup("export-authorization"), null);
  assert.equal(readFileSync(deck.configFile, "utf8"), before);

  await page.press("Save changes");
  await page.showsRow(STATE, { Signal: "Traces", State: "Waiting" });
  assert.equal(await keyring.lookup("export-authorization"), TOKEN);
  assert.ok(readFileSync(deck.configFile, "utf8").startsWith(before));
  assert.deepEqual(deck.filesWith("correct-horse"), []);
  await passes(async () => assert.equal(await page.valueOf("Header 1 value"), ""));
  await call(deck);
  await page.showsRow(STATE, { Signal: "Traces", State: "Working", Sent: "2", Dropped: "0" });

  receiver.answer = () => [403, {}, "<b>not</b> you"];
  await call(deck);
  await page.showsRow(STATE, { Signal: "Traces", State: "Failing", Dropped: "2" });
  await page.shows("Traces and metrics: the receiver answered HTTP 403: <b>not</b> you", "[role=alert]");

  await page.goTo("Secrets");
  await page.showsRow("Secrets", { Key: "export-authorization", "Used by": "Export" });
  await page.press("Export");
  await page.shows(/^Settings$/, "h1");
  await page.press("Export");
  await page.press("Save changes");
  await passes(async () => assert.equal(await page.count("table"), 0));
  assert.deepEqual((await deck.json("export", "status")).signals, []);
});

test("the form follows the file, and a credential that is written there never comes to the page", async (t) => {
  const { page, deck } = await openApp(t, { talker });
  const { endpoint } = await startReceiver(t);
  await page.goTo("Settings");
  assert.equal(await page.valueOf("Endpoint"), "");
  const table = `[export]\nendpoint = '${endpoint}'\ninterval = "5s" # soon\nheaders.Authorization = '${TOKEN}'\n`;
  writeFileSync(deck.configFile, table);
  await passes(async () => assert.equal(await page.valueOf("Header 1 value"), "[redacted]"));

  await page.fill("Interval", "9s");
  await page.press("Save changes");
  await passes(() => assert.equal(readFileSync(deck.configFile, "utf8"), table.replace("5s", "9s")));
});

test("start at login is one setting in the window and the tray", async (t) => {
  const { page, deck, tray } = await openApp(t, {});
  const folder = deck.folder("user/.config/autostart");
  const isOn = (expected) =>
    passes(async () => {
      assert.equal(readdirSync(folder).length, Number(expected));
      assert.equal((await tray.menu()).find(({ label }) => label === "Start at login").checked, expected);
      assert.equal(await page.count("section:first-child input:checked"), Number(expected));
    });
  await page.goTo("Settings");
  await isOn(false);
  await page.press("Start at login");
  await isOn(true);
  await tray.click("Start at login");
  await isOn(false);
});

test("the daemon is shown, stopped and started again", async (t) => {
  const { page, deck } = await openApp(t, { talker });
  await page.goTo("Settings");
  const showsDaemon = async () =>
    page.shows(`Process ${(await deck.json("daemon", "status")).pid} Servers ${deck.configFile}`);
  await page.shows("Version");
  await showsDaemon();
  await page.press("Stop the daemon");
  await page.press("Stop");
  await page.shows("The daemon is not running");
  await page.press("Start the daemon");
  await page.shows("Version");
  await showsDaemon();
});
