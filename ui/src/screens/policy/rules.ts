// Rules and decisions in words, and a rule as its form holds it.

import type { Action, Hints, Rule, Verdict } from "../../api/types";

type Tone = "success" | "warning" | "danger" | undefined;

export const ACTIONS: Record<Action, string> = { allow: "Allow", review: "Review", deny: "Deny" };
export const ACTION_TONES: Record<Action, Tone> = { allow: "success", review: "warning", deny: "danger" };

export const VERDICTS: Record<Verdict, [label: string, tone: Tone]> = {
  allowed: ["Allowed", undefined],
  denied: ["Denied", "danger"],
  "over-rate": ["Over its rate", "warning"],
  hidden: ["Hidden tool", "danger"],
  held: ["Held", "warning"],
  "approved-once": ["Allowed once", "success"],
  "approved-always": ["Always allowed", "success"],
  rejected: ["You said no", "danger"],
  unanswered: ["No answer", "warning"],
  withdrawn: ["Host gave up", undefined],
};

/** Each hint in words, when it is true and when it is false. */
const HINTS: Record<keyof Hints, [string, string]> = {
  readOnlyHint: ["read-only", "not read-only"],
  destructiveHint: ["destructive", "not destructive"],
  idempotentHint: ["idempotent", "not idempotent"],
  openWorldHint: ["open-world", "not open-world"],
};

export function hintsInWords(hints: Hints = {}): string {
  const keys = (Object.keys(HINTS) as (keyof Hints)[]).filter((key) => hints[key] !== undefined);
  return keys.map((key) => HINTS[key][hints[key] ? 0 : 1]).join(", ");
}

/** By their JSON. A combination that was written in the file stays a choice. */
export function hintChoices(current?: Hints): Record<string, string> {
  const single = Object.keys(HINTS).flatMap((key) => [{ [key]: true }, { [key]: false }]);
  const choices = [...single, ...(current ? [current] : [])].map((hints) => [
    JSON.stringify(hints),
    hintsInWords(hints),
  ]);
  return { "": "Any", ...(Object.fromEntries(choices) as Record<string, string>) };
}

export function conditionsOf({ server, profile, tool, annotations }: Rule): string {
  const parts = [
    tool === undefined ? "Any tool" : `Tools matching ${tool}`,
    server !== undefined && `of ${server}`,
    profile !== undefined && `through ${profile}`,
    annotations && `if ${hintsInWords(annotations)}`,
  ];
  return parts.filter(Boolean).join(" ");
}

export function limitsOf({ rate, timeout, reason }: Rule): string {
  return [rate && `at most ${rate}`, timeout && `timeout ${timeout}`, reason].filter(Boolean).join(" · ");
}

export type RuleDraft = Record<Exclude<keyof Rule, "action">, string> & { action: Action };

export function toDraft({ annotations, ...rule }: Rule): RuleDraft {
  const blank = { server: "", profile: "", tool: "", rate: "", timeout: "", reason: "" };
  return { ...blank, ...rule, annotations: annotations ? JSON.stringify(annotations) : "" };
}

export function toRule({ action, annotations, ...texts }: RuleDraft): Rule {
  const limits = action === "deny" ? ["rate", "timeout"] : [];
  const given = Object.entries(texts).filter(([key, text]) => text.trim() !== "" && !limits.includes(key));
  return {
    ...Object.fromEntries(given),
    action,
    ...(annotations && { annotations: JSON.parse(annotations) as Hints }),
  };
}
