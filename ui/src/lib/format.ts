// Figures as the window shows them. The window is in English, so its numbers are too.

const whole = new Intl.NumberFormat("en");
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const percentage = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });
const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat("en", {
  dateStyle: "medium",
  timeStyle: "medium",
  hourCycle: "h23",
});

export function count(value: number): string {
  return whole.format(value);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function latency(ms: number): string {
  if (ms >= 999.5) return `${threeDigits.format(ms / 1000)} s`;
  return `${threeDigits.format(Number(ms.toFixed(ms < 1 ? 2 : 1)))} ms`;
}

export function bytes(size: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let unit = 0;
  for (; size >= 999.5 && unit < units.length - 1; unit++) size /= 1000;
  return `${threeDigits.format(size)} ${units[unit]}`;
}

/** A rare event never rounds down to nothing. */
export function rate(part: number, total: number): string {
  const share = total === 0 ? 0 : part / total;
  return share > 0 && share < 0.001 ? "<0.1%" : percentage.format(share);
}

export function cpu(percent: number | null | undefined): string {
  return typeof percent === "number" ? `${percent.toFixed(percent < 9.95 ? 1 : 0)}%` : "–";
}

export function elapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} days`;
}

export function timeOfDay(epochMs: number): string {
  return clock.format(epochMs);
}

export function dateAndTime(epochMs: number): string {
  return calendar.format(epochMs);
}

/** The daemon's messages start in lower case, to follow `error:`. A file name keeps its spelling. */
export function sentence(text: string): string {
  return text.replace(/^[a-z](?=[a-z]* )(?!cpdeck)/, (first) => first.toUpperCase());
}
