/* global document, getComputedStyle */

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { script } from "../support/programs.mjs";
import { openApp } from "./support/app.mjs";
import { passes } from "./support/passes.mjs";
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
  await page.press("Follow");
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

test("a search narrows the log and goes on with new lines; a pause holds them back", async (t) => {
  const { page, deck } = await openApp(t, { talker });
  await page.goTo("talker");
  await page.press("Log");
  await deck.call("talker", "count", { from: 1, to: 300 });
  await page.shows("line 300.", LOG);
  const texts = (expected) => passes(async () => assert.equal(await page.text(`${LOG} .text`), expected));

  await page.fill("Search the log", "LINE 3.");
  await texts("line 3.");
  await page.shows(/1 matching line of 30\d lines/);
  await deck.call("talker", "say", { text: "other\nnew \x1b[1mline\x1b[0m 3." });
  await texts("line 3. new line 3.");
  assert.equal(await page.text(`${LOG} mark`), "line 3. line 3.");

  await page.press("Pause");
  await deck.call("talker", "say", { text: "late line 3." });
  await page.shows("Paused · 1 new line");
  await texts("line 3. new line 3.");
  await page.press("Follow");
  await texts("line 3. new line 3. late line 3.");

  await page.fill("Search the log", "(nowhere");
  await page.shows("No line matches");
});

for (const [theme, env] of Object.entries({ light: {}, dark: { GTK_THEME: "Adwaita:dark" } })) {
  test(`every colour that a server can ask for is readable in the ${theme} theme`, async (t) => {
    const { page, deck } = await openApp(t, { talker }, { prepare: (deck) => Object.assign(deck.env, env) });
    await page.goTo("talker");
    await page.press("Log");
    const basic = [30, 40, 90, 100].flatMap((first) => [0, 1, 2, 3, 4, 5, 6, 7].map((step) => first + step));
    const codes = [...basic, 2, 7, 8, "31;41", "2;47", "38;5;231", "38;2;0;0;40", "38;2;255;255;0"];
    await deck.call("talker", "say", { text: codes.map((code) => `\x1b[${code}m${code}\x1b[0m`).join(" ") });
    await page.shows("38;2;255;255;0", LOG);

    const { colours, contrasts, isDark } = await page.session.run(measureColours);
    assert.equal(isDark, theme === "dark");
    assert.ok(colours >= 7, `${colours} colours`);
    assert.deepEqual(
      contrasts.filter(([, contrast]) => contrast < 4.5),
      [],
    );
  });
}

test("the file opens in the system's program for it", async (t) => {
  const prepare = async (deck) => {
    const programs = deck.folder("programs");
    await writeFile(join(programs, "xdg-open"), `#!/bin/sh\ncp "$1" "${deck.root}/opened"\n`, {
      mode: 0o755,
    });
    deck.env.PATH = `${programs}:${deck.env.PATH}`;
  };
  const { page, deck } = await openApp(t, { talker }, { prepare });
  await page.goTo("talker");
  await page.press("Log");
  await page.press("Open file");
  await page.shows("nothing has been written to it yet", "[role=alert]");

  await deck.call("talker", "say", { text: "for the file" });
  await page.shows("for the file", LOG);
  await page.press("Open file");
  await passes(async () => assert.match(await readFile(join(deck.root, "opened"), "utf8"), /for the file/));
});

/** Runs in the page. The contrast is WCAG's. */
function measureColours() {
  const pen = document.createElement("canvas").getContext("2d");
  const luminance = (...layers) => {
    for (pen.fillStyle of layers) pen.fillRect(0, 0, 1, 1);
    const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const page = getComputedStyle(document.querySelector(".card.log")).backgroundColor;
  const spans = [...document.querySelectorAll("[role=log] .text span")];
  const contrasts = spans.map((span) => {
    const { color, backgroundColor } = getComputedStyle(span);
    const ratio = luminance(color) / luminance(page, backgroundColor);
    return [span.textContent, Math.max(ratio, 1 / ratio)];
  });
  const colours = new Set(spans.map((span) => getComputedStyle(span).color)).size;
  return { colours, contrasts, isDark: luminance(page) < 0.5 };
}
