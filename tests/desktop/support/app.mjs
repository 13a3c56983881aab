import { execFile } from "node:child_process";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

import { Deck } from "../../support/deck.mjs";
import { startKeyring } from "../../support/keyring.mjs";
import { built } from "../../support/programs.mjs";
import { startDisplay } from "./display.mjs";
import { launch } from "./driver.mjs";
import { Page } from "./page.mjs";
import { Tray } from "./tray.mjs";

export const DESKTOP = built("mcpdeck-desktop");

/**
 * Opens the app on a desktop of its own: display, session bus and keyring. The app starts the daemon.
 * With `alone`, it runs from a folder that has no `mcpdeck`. `prepare` gets the deck before anything runs.
 */
export async function openApp(t, servers, { alone, prepare, theme } = {}) {
  const deck = new Deck(t);
  if (theme === "dark") deck.env.GTK_THEME = "Adwaita:dark";
  if (servers) deck.configure(servers);
  await prepare?.(deck);
  const keyring = await startKeyring(deck);
  const display = await startDisplay(deck);

  const binary = alone ? join(deck.folder("alone"), "mcpdeck-desktop") : DESKTOP;
  if (alone) await copyFile(DESKTOP, binary);
  const page = new Page(await launch(deck, binary));
  await page.shows("mcpdeck", "aside").catch((cause) => {
    throw new Error("the page did not load; is the app built with `--features custom-protocol`?", { cause });
  });

  const startAgain = () => promisify(execFile)(binary, { env: deck.env, timeout: 30_000 });
  return { deck, keyring, display, page, tray: new Tray(deck.env), startAgain };
}
