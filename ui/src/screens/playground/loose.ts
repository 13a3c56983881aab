// A server may send any shape, so each part of its JSON is read through these.

export type Fields = Partial<Record<string, unknown>>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const fields = (value: unknown): Fields => (isFields(value) ? value : {});
export const items = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const words = (value: unknown): string => (typeof value === "string" ? value : "");
export const strings = (value: unknown): string[] => items(value).filter((item) => typeof item === "string");
export const fieldsIn = (json: string): Fields => fields(JSON.parse(json));
