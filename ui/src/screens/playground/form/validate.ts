import { type Schema, Validator } from "@cfworker/json-schema";

import { type Fields, words } from "../loose";
import { unescaped } from "./schema";

export interface Problem {
  /** Such as `tags.0`. Empty for the whole. */
  path: string;
  message: string;
}

/** These only say that something inside has a problem. */
const SUMMARIES = ["properties", "items", "prefixItems", "$ref", "allOf", "additionalProperties", "if"];
const MOST = 20;

/** A schema that cannot be applied finds nothing, and the server has the last word. */
export function problemsOf(value: unknown, schema: Fields): Problem[] {
  let errors;
  try {
    const draft = words(schema.$schema).includes("draft-07") ? "7" : "2020-12";
    ({ errors } = new Validator(structuredClone(schema) as Schema, draft, false).validate(value));
  } catch {
    return [];
  }
  const problems = errors
    .filter(({ keyword }) => !SUMMARIES.includes(keyword))
    .map(({ keyword, instanceLocation, error }) => {
      const steps = instanceLocation.split("/").slice(1).map(unescaped);
      const missing = keyword === "required" && /"(.*)"/s.exec(error)?.[1];
      if (missing) return { path: [...steps, missing].join("."), message: "It is required." };
      const message =
        keyword === "false" ? "The schema does not allow it." : error.replace(/^Instance/, "Its");
      return { path: steps.join("."), message };
    });
  return problems
    .filter(({ path }, index) => problems.findIndex((other) => other.path === path) === index)
    .slice(0, MOST);
}
