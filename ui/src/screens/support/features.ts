import type { Feature } from "../../api/types";

export const FEATURE_LABELS: Record<Feature, string> = {
  "legacy-era": "Legacy era",
  roots: "Roots",
  sampling: "Sampling",
};
