import assert from "node:assert/strict";
import { test } from "node:test";

import { openApp } from "./support/app.mjs";
import { talker } from "./support/servers.mjs";

test("markup and escape codes in names and logs stay text", async (t) => {
  const name = "<b>R&D_1</b>";
  const { page, deck, tray } = await openApp(t, { [name]: talker });
  const assertNoMarkup = async () => assert.equal(await page.count("b, main img, main script"), 0);
  await page.goTo("Servers");
  await page.showsRow("Servers", { Server: /^<b>R&D_1<\/b> / });
  await assertNoMarkup();
  // On the bus, `__` is how a plain underscore is spelled.
  await tray.shows("<b>R&D__1</b> — idle");

  await page.goTo(name);
  await page.shows(name, "h1");
  await page.press("Log");
  await deck.call(name, "say", { text: "\x1b[31m<script>alert(1)</script>\x1b[0m\x1b[2J <img src=x>" });
  await page.shows("<script>alert(1)</script>␛[2J <img src=x>", "[role=log]");
  await assertNoMarkup();

  await deck.call(name, "<img src=x>", {});
  await page.press("Metrics");
  await page.showsRow("Tools", { "Tool and clients": /^<img src=x> / });
  await assertNoMarkup();
});

test("the page has its own commands and nothing else", async (t) => {
  const { page } = await openApp(t, { talker });
  await page.shows("talker", "aside");
  const refusalOf = (command, args) =>
    page.session.run(
      (command, args) =>
        globalThis.__TAURI_INTERNALS__.invoke(command, args).then(
          () => "",
          (error) => error.message ?? error,
        ),
      command,
      args,
    );
  const connect = { method: "connect", params: { name: "talker", cwd: null, env: {}, resume: [] } };

  assert.equal(await refusalOf("request", { method: "status", params: {} }), "");
  assert.match(await refusalOf("request", connect), /the window cannot use it/);
  assert.match(
    await refusalOf("open_stream", { ...connect, channel: "__CHANNEL__:1" }),
    /the window cannot use it/,
  );
  assert.match(await refusalOf("plugin:window|title", {}), /not allowed/);
});

test("the content security policy blocks inline scripts and other origins", async (t) => {
  const { page, deck } = await openApp(t, { talker });
  await page.shows("talker", "aside");
  const { url } = await deck.json("url", "talker");
  const blocked = await page.session.run(async (url) => {
    const { document } = globalThis;
    const violationOf = (attempt) =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective), {
          once: true,
        });
        attempt();
      });
    const script = Object.assign(document.createElement("script"), { text: "document.title = 'ran'" });
    return [
      await violationOf(() => document.head.append(script)),
      await violationOf(() => fetch(url).catch(() => {})),
    ];
  }, url);
  assert.deepEqual(blocked, ["script-src-elem", "connect-src"]);
});
