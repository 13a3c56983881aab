import { shownText } from "./spans";

export const MOST_LINES = 5000;
const LONGEST_LINE = 4000;

export interface LogLine {
  /** Counts up, and stays the same when older lines are dropped. */
  id: number;
  /** Milliseconds since the epoch. Null for a line that has no time. */
  time: number | null;
  /** As it is shown. */
  text: string;
  /** The same with its colour codes, which are read only for the lines in view. */
  written: string;
  /** Written by mcpdeck rather than by the server. */
  isRemark: boolean;
}

/** The newest `MOST_LINES` of both. */
export function append(lines: LogLine[], written: string[]): LogLine[] {
  const firstId = (lines.at(-1)?.id ?? 0) + 1;
  const added = written.slice(-MOST_LINES).map((line, index) => parse(line, firstId + index));
  return lines.concat(added).slice(-MOST_LINES);
}

function parse(line: string, id: number): LogLine {
  const stamp = /^\d{4}-\d\d-\d\dT\S+/.exec(line)?.[0] ?? "";
  const time = Date.parse(stamp);
  const hasTime = !Number.isNaN(time);
  const rest = hasTime ? line.slice(stamp.length + 1) : line;
  const written = rest.length > LONGEST_LINE ? `${rest.slice(0, LONGEST_LINE)} …` : rest.replace(/\r$/, "");
  return {
    id,
    time: hasTime ? time : null,
    text: shownText(written),
    written,
    isRemark: rest.startsWith("[mcpdeck]"),
  };
}
