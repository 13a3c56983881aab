// A long history of calls, written straight into the database of a daemon that is not running.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

const RUN_SQL = `
import sqlite3, sys
database, script = sqlite3.connect(sys.argv[1]), sys.argv[2]
if script.startswith("SELECT"): print(database.execute(script).fetchone()[0], end="")
else: database.executescript(script)`;

/** Gives the first value of a SELECT, as text. */
export function runSql(deck, script) {
  return execFileSync("python3", ["-c", RUN_SQL, join(deck.dir, "mcpdeck.db"), script], { encoding: "utf8" });
}

/** Calls `everyMs` apart up to now, over 100 servers, 2,000 tools and 3 hosts. Only the oldest is of `needle`. */
export function insertCalls(deck, calls, everyMs = 1000) {
  const insert = `
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${calls})
    INSERT INTO calls (at, server, method, subject, client, revision, outcome, input_required,
                       duration_us, input_bytes, output_bytes)
    SELECT ${Date.now()} - (${calls} - n + 1) * ${everyMs}, 'server-' || (n % 100), 'tools/call',
           iif(n = 1, 'needle', 'tool-' || (n % 2000)), 'host-' || (n % 3), '2025-11-25',
           iif(n % 50 = 0, 'tool-error', 'ok'), 0, 500 + n * 7919 % 9001, 100, n % 5000
    FROM numbers`;
  runSql(deck, insert);
}

/** Leaves the database as a daemon that had served those calls would: with their sums made. */
export async function writeHistory(deck, calls, everyMs) {
  await deck.json("daemon", "start");
  await deck.json("daemon", "stop");
  insertCalls(deck, calls, everyMs);
  await deck.json("metrics", "--since", "1ms");
  await deck.json("daemon", "stop");
}
