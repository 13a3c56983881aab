import type { ApiError } from "./types";

export function toApiError(thrown: unknown): ApiError {
  if (thrown instanceof Error) return { code: "failed", message: thrown.message, hint: null };
  if (typeof thrown === "object" && thrown !== null && "code" in thrown) return thrown as ApiError;
  return { code: "failed", message: String(thrown), hint: null };
}

export function invalid(message: string, hint: string | null = null): ApiError {
  return { code: "invalid", message, hint };
}
