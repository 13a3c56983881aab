// Takes pictures of the real window during a working day. `scripts/screenshots` runs it.

/* global innerWidth */

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import { openApp } from "../desktop/support/app.mjs";
import { passes } from "../desktop/support/passes.mjs";
import { SIZES, tour } from "../desktop/support/tour.mjs";
import { beginWorkingDay } from "../desktop/support/working-day.mjs";

const [folder] = process.argv.slice(2);
const README = { folder: "docs/images", screens: { light: ["overview"], dark: ["call", "app"] } };

for (const theme of ["light", "dark"]) {
  test(theme, async (t) => {
    const { page, deck, display } = await openApp(t, undefined, { theme });
    const work = await beginWorkingDay(deck);
    for (let round = 0; round < 20; round++) await work();

    for (const size of folder ? Object.keys(SIZES) : ["wide"]) {
      await display.placeWindow(0, 0, ...SIZES[size]);
      await passes(async () => assert.equal(await page.session.run(() => innerWidth), SIZES[size][0]));
      await tour({ page, deck }, async (screen) => {
        if (!folder && !README.screens[theme].includes(screen)) return;
        // The overview's figures follow within seconds, and no event says that they have.
        await pause(screen === "overview" ? 3500 : 300);
        const file = folder
          ? join(folder, `${screen}-${theme}-${size}.png`)
          : join(README.folder, `${screen}.png`);
        mkdirSync(folder ?? README.folder, { recursive: true });
        writeFileSync(file, await page.session.screenshot());
      });
    }
  });
}
