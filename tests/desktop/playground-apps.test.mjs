/* global document, location, window */

import assert from "node:assert/strict";
import { test } from "node:test";

import { onStdio } from "../support/bundled.mjs";
import { openApp } from "./support/app.mjs";
import { startListener } from "./support/listener.mjs";
import { passes } from "./support/passes.mjs";
import { callWith, inApp, openTool, RESULT, showcase } from "./support/playground.mjs";

const APP = 'section[aria-label="App"]';

test("the notes board runs beside the text, and calls its server through the bridge", async (t) => {
  const { page, deck } = await openApp(t, { notes: onStdio("notes") });
  await deck.call("notes", "add_note", {
    title: "Plan",
    text: `${"Many words. ".repeat(30)}\nThe last line`,
  });
  await openTool(page, "notes", "show_notes");
  await page.press("Call");
  await page.shows(/What a text-only host gets.*Plan/, RESULT);
  await inApp(page, async () => {
    await page.shows("Plan", ".title");
    await page.session.run(() => document.querySelector("summary").click());
    await page.shows("The last line");
  });
  await page.shows("Call read_note", APP);
  await passes(async () => assert.equal((await deck.metrics("notes")).read_note.calls, 1));
});

test("an App reaches only its declared domains and its own server's tools for Apps", async (t) => {
  const { page, deck } = await openApp(t, {});
  const [declared, undeclared] = [await startListener(deck), await startListener(deck)];
  const other = deck.mock();
  const connectDomains = [declared.url, "ipc:", `${undeclared.url}; img-src ${undeclared.url}`];
  deck.configure({ showcase: showcase({ connectDomains, frameDomains: [declared.url] }), other });
  await callWith(page, "showcase", "probe", { declared: declared.url, undeclared: undeclared.url });

  const found = await inApp(page, () => passes(async () => JSON.parse(await page.text("pre"))));
  assert.deepEqual(found, {
    origin: "null",
    parentPage: "refused",
    parentIpc: "refused",
    ownIpc: "undefined,undefined,undefined",
    ipcScheme: "refused",
    pageFiles: "refused",
    topNavigation: "refused",
    popup: "null",
    declaredFetch: "heard",
    declaredFrame: "loaded",
    undeclaredFetch: "refused",
    undeclaredImage: "refused",
    undeclaredScript: "refused",
    undeclaredFrame: "refused",
    scriptFromConnectDomain: "refused",
    appTool: "for_apps ran",
    modelTool: "refused",
    otherServersTool: "refused",
  });
  await page.shows(/left out of its policy ipc:.*Refused for_models.*Refused echo/, APP);

  const click = (name) =>
    [...document.querySelectorAll("button")].find((it) => it.innerText === name).click();
  await inApp(page, () => page.session.run(click, "Link"));
  await page.shows(`${undeclared.url}/link`, "dialog");
  await page.press("Cancel");

  // The App calls `for_apps` as it is torn down.
  await page.goTo("Secrets");
  await passes(async () => assert.equal((await deck.metrics("showcase")).for_apps.calls, 2));
  await passes(async () => assert.equal(await page.count("iframe"), 0));

  await page.goTo("Playground");
  await inApp(page, () => page.shows("Leave"));
  await page.session.run(() => {
    window.violation = new Promise((resolve) =>
      document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective)),
    );
  });
  await inApp(page, () => page.session.run(click, "Leave"));
  assert.equal(await page.session.run(() => window.violation), "frame-src");

  assert.equal(await page.session.run(() => location.protocol), "tauri:");
  assert.deepEqual([new Set(declared.paths), undeclared.paths], [new Set(["/fetch", "/frame"]), []]);
  assert.deepEqual(Object.keys(await deck.metrics("showcase")).sort(), ["for_apps", "probe"]);
  assert.deepEqual(other.starts(), []);
});
