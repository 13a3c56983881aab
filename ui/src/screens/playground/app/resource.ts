import type { AppDomains } from "../../../api/client";
import { listOnce } from "../listing.svelte";
import { fields, isFields, items, strings, words } from "../loose";
import { bytesOf } from "../result/base64";
import { resultOf } from "../run.svelte";

const MIME_TYPE = "text/html;profile=mcp-app";

export interface AppResource {
  html: string;
  domains: AppDomains;
  permissions: string[];
}

export async function readApp(server: string, uri: string, signal: AbortSignal): Promise<AppResource> {
  const { contents } = await resultOf(server, "resources/read", { uri }, signal);
  const { mimeType, text, blob, _meta } = fields(items(contents)[0]);
  if (mimeType !== MIME_TYPE)
    throw new Error(`its MIME type is ${JSON.stringify(mimeType)}, and not \`${MIME_TYPE}\``);
  const listed = async () =>
    (await listOnce(server, "resource")).find(({ key }) => key === uri)?.definition._meta;
  const ui = fields(fields(isFields(fields(_meta).ui) ? _meta : await listed()).ui);
  const csp = fields(ui.csp);
  return {
    html: words(text) || new TextDecoder().decode(bytesOf(words(blob))),
    domains: {
      connectDomains: strings(csp.connectDomains),
      resourceDomains: strings(csp.resourceDomains),
      frameDomains: strings(csp.frameDomains),
      baseUriDomains: strings(csp.baseUriDomains),
    },
    permissions: Object.keys(fields(ui.permissions)),
  };
}
