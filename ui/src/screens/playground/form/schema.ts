// Chooses the control for a JSON Schema. What no control fits is edited as JSON.

import {
  container,
  type JsonNode,
  literal,
  opensWith,
  parseTree,
  spell,
  string,
} from "../../../lib/json-tree";
import { fields, type Fields, isFields, items, strings, words } from "../loose";

export interface Choice {
  label: string;
  /** As `spell` gives it. */
  json: string;
}

export type Control =
  | { kind: "text" | "number" | "json" }
  | { kind: "choice" | "choices"; choices: Choice[] }
  | { kind: "list"; item: unknown }
  | { kind: "object"; properties: [string, unknown][]; required: string[] };

/** Bounds the work for references that lead in a circle, or fan out. */
const MOST_STEPS = 200;

/** One schema in place of its `$ref`, its `allOf`, and a choice between it and `null`. */
export function flattened(schema: unknown, root: Fields, budget = { steps: MOST_STEPS }): Fields {
  const { $ref, allOf, ...own } = fields(schema);
  if (--budget.steps < 0) return {};
  const parts = [...(typeof $ref === "string" ? [resolve($ref, root)] : []), ...items(allOf)];
  const variants = items(own.anyOf ?? own.oneOf).filter((variant) => fields(variant).type !== "null");
  if (variants.length === 1 && !("const" in fields(variants[0]))) {
    parts.push(variants[0]);
    delete own.anyOf;
    delete own.oneOf;
  }
  return [...parts.map((part) => flattened(part, root, budget)), own].reduce((all, part) => ({
    ...all,
    ...part,
    properties: { ...fields(all.properties), ...fields(part.properties) },
    required: [...strings(all.required), ...strings(part.required)],
  }));
}

function resolve(reference: string, root: Fields): unknown {
  if (!/^#(\/|$)/.test(reference)) return {};
  const steps = reference.split("/").slice(1);
  return steps.reduce<unknown>(
    (at, step) => (Array.isArray(at) ? at[Number(step)] : fields(at)[unescaped(step)]),
    root,
  );
}

/** A step of a JSON pointer in a URI's fragment. */
export function unescaped(step: string): string {
  try {
    return decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~");
  } catch {
    return step;
  }
}

export function typeOf({ type, properties }: Fields): string {
  const types = [type].flat().filter((type) => typeof type === "string" && type !== "null");
  if (types.length === 0 && Object.keys(fields(properties)).length > 0) return "object";
  return types.join(" or ");
}

export function controlFor(schema: Fields, root: Fields): Control {
  const choices = choicesOf(schema);
  if (choices) return { kind: "choice", choices };
  const properties = Object.entries(fields(schema.properties));
  switch (typeOf(schema)) {
    case "string":
      return { kind: "text" };
    case "number":
    case "integer":
      return { kind: "number" };
    case "boolean":
      return { kind: "choice", choices: [true, false].map((value) => choice(value)) };
    case "object":
      return properties.length > 0
        ? { kind: "object", properties, required: strings(schema.required) }
        : { kind: "json" };
    case "array": {
      if (!isFields(schema.items) || schema.prefixItems) return { kind: "json" };
      const choices = choicesOf(flattened(schema.items, root));
      return choices ? { kind: "choices", choices } : { kind: "list", item: schema.items };
    }
    default:
      return { kind: "json" };
  }
}

function choicesOf(schema: Fields): Choice[] | undefined {
  if (Array.isArray(schema.enum))
    return schema.enum.map((value, index) => choice(value, items(schema.enumNames)[index]));
  if ("const" in schema) return [choice(schema.const)];
  const variants = items(schema.oneOf ?? schema.anyOf)
    .map(fields)
    .filter(({ type }) => type !== "null");
  const areConstants = variants.length > 0 && variants.every((variant) => "const" in variant);
  return areConstants ? variants.map((variant) => choice(variant.const, variant.title)) : undefined;
}

function choice(value: unknown, title?: unknown): Choice {
  return {
    label: words(title) || words(value) || JSON.stringify(value),
    json: JSON.stringify(value, null, 2),
  };
}

/** Whether the control can show a value that was written as JSON. */
export function fits(control: Control, value: JsonNode): boolean {
  const isAmong = (choices: Choice[], node: JsonNode) => choices.some(({ json }) => json === spell(node));
  switch (control.kind) {
    case "text":
      return value.kind === "string";
    case "number":
      return value.kind === "string" || isNumber(value.text);
    case "choice":
      return isAmong(control.choices, value);
    case "choices":
      return opensWith(value, "[") && value.children.every((item) => isAmong(control.choices, item));
    case "list":
      return opensWith(value, "[");
    case "object":
      return opensWith(value, "{");
    case "json":
      return true;
  }
}

export const isNumber = (text: string) => /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/.test(text);

/** What a new item of a list starts as. */
export function blankFor(control: Control): JsonNode {
  if (control.kind === "choice") return parseTree(control.choices[0]?.json ?? "") ?? literal("null");
  if (control.kind === "object") return container("{", []);
  return control.kind === "list" || control.kind === "choices" ? container("[", []) : string("");
}

/** The JSON of an object with the schema's defaults. */
export function prefilled(schema: Fields): string {
  const defaults = Object.entries(fields(schema.properties)).map(([name, own]) => [
    name,
    fields(own).default,
  ]);
  return JSON.stringify(Object.fromEntries(defaults), null, 2);
}

/** Such as `integer, 1 to 50`. */
export function summaryOf(schema: Fields): string {
  const range = (least: unknown, most: unknown, unit = "") => {
    if (typeof most !== "number") return typeof least === "number" && `at least ${least}${unit}`;
    return typeof least === "number" ? `${least} to ${most}${unit}` : `at most ${most}${unit}`;
  };
  const parts = [
    words(schema.format) || typeOf(schema),
    range(schema.minimum, schema.maximum),
    range(schema.minLength, schema.maxLength, " characters"),
    range(schema.minItems, schema.maxItems, " items"),
  ];
  return parts.filter(Boolean).join(", ");
}
