import { execFileSync } from "node:child_process";

const READ_CSV = `
import csv, io, json, sys
print(json.dumps(list(csv.DictReader(io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", newline=""), strict=True))))`;

/** The rows by column name, as a reader that is not ours finds them. */
export function readCsv(input) {
  return JSON.parse(execFileSync("python3", ["-c", READ_CSV], { input }));
}
