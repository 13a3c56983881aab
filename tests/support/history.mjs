// A long history of calls, written straight into the database of a daemon that is not running.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

const RUN_SQL = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";

/** One call a second up to now, over 100 servers and 2,000 tools. Only the oldest is of the tool `needle`. */
export async function writeHistory(deck, calls) {
  await deck.json("daemon", "start");
  await deck.json("daemon", "stop");
  const insert = `
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${calls})
    INSERT INTO calls (at, server, method, subject, client, revision, outcome, input_required,
                       duration_us, input_bytes, output_bytes)
    SELECT ${Date.now()} - (${calls} - n + 1) * 1000, 'server-' || (n % 100), 'tools/call',
           iif(n = 1, 'needle', 'tool-' || (n % 2000)), 'host-' || (n % 3), '2025-11-25',
           iif(n % 50 = 0, 'tool-error', 'ok'), 0, 500 + n % 9000, 100, n % 5000
    FROM numbers`;
  execFileSync("python3", ["-c", RUN_SQL, join(deck.dir, "mcpdeck.db"), insert]);
}
