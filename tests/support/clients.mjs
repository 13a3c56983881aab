// The official TypeScript clients of both eras, on either door.

import * as modern from "@modelcontextprotocol/client";
import * as modernStdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { MCPDECK } from "./programs.mjs";

export const ERAS = ["legacy", "modern"];
export const DOORS = ["stdio", "http"];
export const HOSTS = ERAS.flatMap((era) => DOORS.map((door) => ({ era, door })));

const SDKS = {
  legacy: { Client, StdioClientTransport, StreamableHTTPClientTransport },
  modern: { ...modern, ...modernStdio },
};

const LEGACY_REQUESTS = { "roots/list": ListRootsRequestSchema, "elicitation/create": ElicitRequestSchema };

/**
 * `server` is a name in the deck or, to go past mcpdeck, a `{ command, args }` or `{ url, headers }`.
 * `handlers` answer the server's questions, by method. The modern client is pinned, so it cannot fall back.
 */
export async function connectClient(
  deck,
  server,
  { era, door, name = `${era}-${door}`, capabilities = {}, handlers = {} },
) {
  const sdk = SDKS[era];
  const negotiation = era === "modern" && { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = new sdk.Client({ name, version: "1.0.0" }, { capabilities, ...negotiation });
  for (const [method, handler] of Object.entries(handlers)) {
    client.setRequestHandler(era === "legacy" ? LEGACY_REQUESTS[method] : method, handler);
  }
  if (door === "stdio") {
    const { command = MCPDECK, args = ["connect", server] } = server;
    const launch = {
      command,
      args,
      env: deck.env,
      cwd: deck.home,
      stderr: server.command ? "ignore" : "inherit",
    };
    await client.connect(new sdk.StdioClientTransport(launch));
  } else {
    const { url, headers } = server.url ? server : await deck.json("url", server);
    await client.connect(new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  }
  deck.onClose(() => client.close());
  // The two differ in where the options go.
  client.call = (name, args = {}, options) =>
    client.callTool({ name, arguments: args }, ...(era === "legacy" ? [undefined, options] : [options]));
  client.text = async (...call) => (await client.call(...call)).content.map((block) => block.text).join("\n");
  return client;
}
