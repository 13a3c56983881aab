import type { Signal } from "../../api/types";

export const SIGNAL_LABELS: Record<Signal, string> = { traces: "Traces", metrics: "Metrics" };

/** An error that both signals have is told once. */
export function errorsOf<E extends { message: string; hint: string | null }>(
  outcomes: { signal: Signal; error: E | null }[],
): { title: string; error: E }[] {
  const failed = outcomes.flatMap(({ signal, error }) => (error ? [{ signal, error }] : []));
  const [first, second] = failed;
  if (first && first.error.message === second?.error.message && first.error.hint === second.error.hint) {
    return [{ title: `Traces and metrics: ${first.error.message}`, error: first.error }];
  }
  return failed.map(({ signal, error }) => ({ title: `${SIGNAL_LABELS[signal]}: ${error.message}`, error }));
}
