import type { TrafficCall, TrafficOutcome } from "../../api/types";
import { revealed } from "../../lib/terminal-text";

export const OUTCOMES: Record<TrafficOutcome, string> = {
  ok: "OK",
  "tool-error": "Tool error",
  "protocol-error": "Protocol error",
  disconnect: "Disconnect",
};

export function outcomeOf({ outcome, error_code }: TrafficCall): string {
  return error_code === null ? OUTCOMES[outcome] : `Error ${error_code}`;
}

export function toneOf({ outcome }: TrafficCall) {
  return outcome === "ok" ? "success" : outcome === "disconnect" ? "warning" : "danger";
}

export function titleOf({ method, tool }: TrafficCall): string {
  return revealed(method === "tools/call" && tool !== null ? tool : `${method} ${tool ?? ""}`.trim());
}
