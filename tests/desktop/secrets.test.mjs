import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { openApp } from "./support/app.mjs";
import { talker, TALKER } from "./support/servers.mjs";
import { Key } from "./support/webdriver.mjs";

const VALUE = "correct-horse-battery-staple";

test("a missing secret is marked, set in the keyring, and removed", async (t) => {
  const { page, deck, keyring } = await openApp(t, {
    talker: { ...talker, env: { TOKEN: "${secret:api-token}" } },
  });
  await page.goTo("Secrets");
  await page.showsRow("Secrets", { Key: "api-token", Value: "Missing", "Used by": "talker" });

  await page.press("Set value");
  await page.fill("Value", VALUE + Key.enter);
  await page.showsRow("Secrets", { Key: "api-token", Value: "Stored" });
  assert.equal(await keyring.lookup("api-token"), VALUE);
  assert.equal(await deck.call("talker", "env", { name: "TOKEN" }), VALUE);
  assert.equal(await page.count("input"), 0);

  await page.press("Remove api-token");
  await page.press("Remove secret");
  await page.showsRow("Secrets", { Key: "api-token", Value: "Missing" });
  assert.equal(await keyring.lookup("api-token"), null);
});

test("a row marked secret goes to the keyring, and only its key to the config file", async (t) => {
  const { page, deck, keyring } = await openApp(t, { taken: talker });
  await page.press("Add server");
  await page.fill("Name", "taken");
  await page.fill("Command", `"${process.execPath}" "${TALKER}"`);
  await page.press("Add variable");
  await page.fill("Variable 1 name", "TOKEN");
  await page.press("Secret");
  await page.fill("Variable 1 value", VALUE + Key.enter);
  await page.shows(/taken/, "form [role=alert]");
  assert.deepEqual((await deck.json("secret", "list")).secrets, []);

  await page.fill("Name", `api${Key.enter}`);
  await page.shows(/^api$/, "h1");
  assert.equal(await keyring.lookup("api-token"), VALUE);
  assert.equal(await deck.call("api", "env", { name: "TOKEN" }), VALUE);
  assert.match(await readFile(deck.configFile, "utf8"), /TOKEN = "\$\{secret:api-token\}"/);
  assert.deepEqual(deck.filesWith(VALUE), []);

  await page.press("Edit");
  assert.equal(await page.valueOf("Variable 1 value"), "");
  await page.press("Save changes");
  await page.shows(/^api$/, "h1");
  assert.equal(await deck.call("api", "env", { name: "TOKEN" }), VALUE);
});
