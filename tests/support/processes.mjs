import { readFileSync } from "node:fs";

import { eventually } from "./wait.mjs";

/** The fields of /proc/PID/stat that follow the name, or null if there is no such process. */
function statOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  } catch {
    return null;
  }
}

/** A zombie is dead: in a container, nobody may ever reap an orphan. */
export function isAlive(pid) {
  const stat = statOf(pid);
  // Its other threads may still hold its files and sockets.
  return stat !== null && (stat[0] !== "Z" || Number(stat[17]) > 1);
}

export const parentOf = (pid) => Number(statOf(pid)[1]);
export const sessionOf = (pid) => Number(statOf(pid)[3]);

export const allGone = (pids, deadlineMs) =>
  eventually(`the end of processes ${pids}`, () => !pids.some(isAlive), deadlineMs);

export function peakMemoryMiB(pid) {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s+(\d+)/)[1]) / 1024;
}
