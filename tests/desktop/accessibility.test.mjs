/* global axe, document, innerWidth, matchMedia */

import assert from "node:assert/strict";
import { test } from "node:test";

import axeCore from "axe-core";

import { openApp } from "./support/app.mjs";
import { passes } from "./support/passes.mjs";
import { talker } from "./support/servers.mjs";
import { SIZES, tour } from "./support/tour.mjs";
import { Key } from "./support/webdriver.mjs";
import { beginWorkingDay } from "./support/working-day.mjs";

async function seriousFaults() {
  const { violations } = await axe.run({ resultTypes: ["violations"], iframes: false, preload: false });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html.slice(0, 160)}: ${node.any[0]?.message}`),
    );
}

function sidewaysScrollers() {
  const scrolls = (element) =>
    element.scrollWidth > element.clientWidth + 1 &&
    ["auto", "scroll"].includes(globalThis.getComputedStyle(element).overflowX);
  // Ten columns fit no small window, so that table scrolls beside its names.
  const keepsNames = (element) => element.firstElementChild?.matches('table[aria-label="Tools"]');
  return [...document.querySelectorAll("main *")]
    .filter((element) => scrolls(element) && !keepsNames(element))
    .map((element) => `wider than its place: ${element.outerHTML.slice(0, 160)}`);
}

for (const [theme, size] of [
  ["light", "small"],
  ["dark", "wide"],
]) {
  test(`axe finds nothing serious on any screen, and all fits: ${theme}, ${size}`, async (t) => {
    const { page, deck, display } = await openApp(t, undefined, { theme });
    assert.equal(
      await page.session.run(() => matchMedia("(prefers-color-scheme: dark)").matches),
      theme === "dark",
    );
    await display.placeWindow(0, 0, ...SIZES[size]);
    await passes(async () => assert.equal(await page.session.run(() => innerWidth), SIZES[size][0]));
    await beginWorkingDay(deck);
    await page.session.post("execute/sync", { script: axeCore.source, args: [] });

    const faults = {};
    await tour({ page, deck }, async (screen) => {
      const found = [
        ...(await page.session.run(seriousFaults)),
        ...(await page.session.run(sidewaysScrollers)),
      ];
      if (found.length > 0) faults[screen] = found;
    });
    assert.deepEqual(faults, {});

    await page.session.run(
      () => void document.querySelector("main").append(document.createElement("button")),
    );
    assert.match((await page.session.run(seriousFaults)).join(), /button-name/);
  });
}

test("a new screen takes the focus, so that Tab does not cross the sidebar", async (t) => {
  const { page, deck } = await openApp(t, { talker });
  const focused = () =>
    page.session.run(() => document.activeElement.ariaLabel ?? document.activeElement.innerText.trim());
  const press = (key) => page.session.pressTogether(key);

  await page.shows("talker", "aside");
  await page.type("nav.servers a", Key.enter);
  await passes(async () => assert.equal(await page.session.run(() => document.activeElement.tagName), "H1"));
  await press(Key.tab);
  assert.equal(await focused(), "Start");
  await press(Key.enter);
  await deck.reaches("talker", "running");
});
