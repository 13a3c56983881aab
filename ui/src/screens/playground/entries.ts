// Tools, resources, templates, prompts and skills in one form: a name, a schema, and the request they lead to.

import { parseTemplate } from "url-template";

import type { EntryKind } from "../../api/types";
import { fields, type Fields, fieldsIn, items, strings, words } from "./loose";

export interface Entry {
  kind: EntryKind;
  /** What a request names it by. */
  key: string;
  name: string;
  title: string;
  description: string;
  definition: Fields;
  json: string;
}

export interface Request {
  method: string;
  params: string;
}

export const KINDS = {
  tool: { plural: "Tools", verb: "Call", key: "name" },
  resource: { plural: "Resources", verb: "Read", key: "uri" },
  template: { plural: "Templates", verb: "Read", key: "uriTemplate" },
  prompt: { plural: "Prompts", verb: "Get", key: "name" },
  skill: { plural: "Skills", verb: "Read", key: "uri" },
} as const satisfies Record<EntryKind, unknown>;

export function toEntry(kind: EntryKind, json: string): Entry {
  const definition = fieldsIn(json);
  const about = kind === "skill" ? fields(definition.frontmatter) : definition;
  const key = words(definition[KINDS[kind].key]);
  const title = words(about.title) || words(fields(about.annotations).title);
  return {
    kind,
    key,
    name: words(about.name) || key,
    title,
    description: words(about.description),
    definition,
    json,
  };
}

export function schemaOf({ kind, key, definition }: Entry): Fields {
  const object = (properties: [string, Fields][], required: string[]) => ({
    type: "object",
    properties: Object.fromEntries(properties.map(([name, more]) => [name, { type: "string", ...more }])),
    required,
  });
  switch (kind) {
    case "tool":
      return fields(definition.inputSchema);
    case "resource":
      return object([], []);
    case "prompt": {
      const all = items(definition.arguments).map(fields);
      return object(
        all.map(({ name, title, description }) => [
          words(name),
          { title: words(title), description: words(description) },
        ]),
        all.filter(({ required }) => required === true).map(({ name }) => words(name)),
      );
    }
    case "template": {
      const all = variablesIn(key);
      return object(
        all.map(({ name }) => [name, {}]),
        all.filter(({ isRequired }) => isRequired).map(({ name }) => name),
      );
    }
    case "skill": {
      const files = items(definition.resources).map((file) => words(fields(file).uri));
      return object([["file", { default: key, ...(files.length > 0 && { enum: files }) }]], []);
    }
  }
}

/** RFC 6570. A query's variables may be left out. */
function variablesIn(template: string) {
  return [...template.matchAll(/\{([+#./;?&]?)([^{}]*)\}/g)].flatMap(([, operator = "", list = ""]) =>
    list
      .split(",")
      .map((variable) => ({ name: variable.replace(/[*:].*/, ""), isRequired: !/[?&;]/.test(operator) })),
  );
}

/** `args` is the text of a JSON object, and reaches a tool exactly so. */
export function requestFor({ kind, key }: Entry, args: string, asTask = false): Request {
  const read = (uri: string) => ({ method: "resources/read", params: JSON.stringify({ uri }) });
  const named = `{"name":${JSON.stringify(key)},"arguments":${args}${asTask ? ',"task":{}' : ""}}`;
  switch (kind) {
    case "tool":
      return { method: "tools/call", params: named };
    case "prompt":
      return { method: "prompts/get", params: named };
    case "resource":
      return read(key);
    case "template":
      return read(parseTemplate(key).expand(JSON.parse(args)));
    case "skill":
      return read(words(fieldsIn(args).file) || key);
  }
}

/** Only the revision 2025-11-25 lets the caller ask for a task. */
export function taskSupportOf({ definition }: Entry, revision: string): string {
  return revision === "2025-11-25" ? words(fields(definition.execution).taskSupport) : "";
}

export function appUriOf({ kind, definition }: Entry): string {
  const meta = fields(kind === "tool" && definition._meta);
  const uri = words(fields(meta.ui).resourceUri) || words(meta["ui/resourceUri"]);
  return uri.startsWith("ui://") ? uri : "";
}

export function isVisibleTo({ definition }: Entry, audience: "app" | "model"): boolean {
  const { visibility } = fields(fields(definition._meta).ui);
  return visibility === undefined || strings(visibility).includes(audience);
}
