/* global document, window */

import assert from "node:assert/strict";
import { test } from "node:test";

import { openApp } from "./support/app.mjs";

test("a press reaches its target, and nothing else, when the page shifts under it", async (t) => {
  const { page } = await openApp(t);
  await page.shows("Daemon running", "aside");
  await page.session.run(() => {
    window.visited = [];
    window.addEventListener("hashchange", () => window.visited.push(window.location.hash));
    // By one link of the sidebar, while the button is down.
    const shift = () => (document.querySelector("aside").style.marginTop = "29px");
    window.addEventListener("mousedown", shift, { once: true });
  });
  await page.goTo("Metrics");
  await page.shows("Metrics", "h1");
  assert.deepEqual(await page.session.run(() => window.visited), ["#metrics"]);
});
