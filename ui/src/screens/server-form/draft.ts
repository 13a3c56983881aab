// Between a server's definition and what the form shows of it.

import type { EraSetting, Isolation, ServerDefinition, SetSecret, Transport } from "../../api/types";
import { joinCommandLine, splitCommandLine } from "./command-line";
import { fromRows, type KeepSecret, type Row, toRows } from "./rows";

export interface Draft {
  name: string;
  transport: Transport;
  commandLine: string;
  cwd: string;
  url: string;
  env: Row[];
  headers: Row[];
  enabled: boolean;
  autostart: boolean;
  isolation: Isolation;
  era: EraSetting;
  idleStop: string;
  timeout: string;
}

export const BLANK_DEFINITION: ServerDefinition = {
  command: null,
  args: [],
  env: {},
  cwd: null,
  url: null,
  headers: {},
  enabled: true,
  autostart: false,
  isolation: "per-connection",
  era: "auto",
  idle_stop: null,
  timeout: "never",
  pin: null,
  watch: [],
  hosts: null,
};

/** Leaves room for a suffix within the daemon's limit of 128 bytes. */
const LONGEST_KEY_STEM = 120;

export function toDraft(name: string, definition: ServerDefinition): Draft {
  const { command, url, enabled, autostart, isolation, era, timeout } = definition;
  return {
    name,
    transport: url === null ? "stdio" : command === null ? "remote" : "local-http",
    commandLine: commandLineOf(definition),
    cwd: definition.cwd ?? "",
    url: url ?? "",
    env: toRows(definition.env),
    headers: toRows(definition.headers),
    enabled,
    autostart,
    isolation,
    era,
    idleStop: definition.idle_stop ?? "",
    timeout: timeout === "never" ? "" : timeout,
  };
}

/**
 * The definition to save, and the values that go to the keychain instead of into it.
 * What the form does not show comes from `base`. A new secret never takes one of `takenKeys`.
 */
export function fromDraft(
  draft: Draft,
  base: ServerDefinition,
  takenKeys: string[],
): { definition: ServerDefinition; secrets: SetSecret[] } {
  const secrets: SetSecret[] = [];
  const keep: KeepSecret = (row) => {
    const key =
      row.key ?? freeKey(`${draft.name}-${row.name}`, [...takenKeys, ...secrets.map(({ key }) => key)]);
    secrets.push({ key, value: row.value });
    return key;
  };
  const { enabled, autostart, isolation, era } = draft;
  const definition: ServerDefinition = {
    ...base,
    ...(draft.transport === "remote"
      ? { command: null, args: [], cwd: null, env: {} }
      : { ...commandOf(draft, base), cwd: draft.cwd.trim() || null, env: fromRows(draft.env, keep) }),
    ...(draft.transport === "stdio"
      ? { url: null, headers: {} }
      : { url: draft.url.trim(), headers: fromRows(draft.headers, keep) }),
    enabled,
    autostart,
    isolation,
    era,
    idle_stop: draft.idleStop.trim() || null,
    timeout: draft.timeout.trim() || "never",
  };
  return { definition, secrets };
}

function commandLineOf({ command, args }: ServerDefinition): string {
  return command === null ? "" : joinCommandLine({ command, args });
}

function commandOf({ commandLine }: Draft, base: ServerDefinition) {
  const isUntouched = base.command !== null && commandLine === commandLineOf(base);
  return isUntouched ? { command: base.command, args: base.args } : splitCommandLine(commandLine);
}

function freeKey(wish: string, taken: string[]): string {
  const stem = (
    wish
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "secret"
  ).slice(0, LONGEST_KEY_STEM);
  let key = stem;
  for (let suffix = 2; taken.includes(key); suffix++) key = `${stem}-${suffix}`;
  return key;
}
