import type { Fields } from "../loose";
import type { Problem } from "./validate";

export type Complete = (name: string, typed: string) => Promise<string[]>;

/** What all fields of one form share. */
export interface Form {
  root: Fields;
  problems: Problem[];
  /** Labels fields by their titles, as a host does for its user, and not by their keys. */
  usesTitles: boolean;
  complete?: Complete;
}

export interface ControlAttributes {
  id?: string;
  placeholder?: string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
  "aria-required"?: boolean;
}
