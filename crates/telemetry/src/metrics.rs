//! The measures of tool calls, computed from their records.

use std::collections::BTreeMap;

use hdrhistogram::Histogram;
use mcpdeck_api::{Series, ToolMetrics};
use mcpdeck_protocol::names::method;
use rusqlite::{Connection, params};

use crate::calls::CallOutcome;

/// Names are chosen by hosts and servers, so only this many are told apart in one report.
const MAX_TOOLS: usize = 5000;
const MAX_KEYS_PER_TOOL: usize = 100;
const OTHERS: &str = "(others)";
const MAX_POINTS: usize = 1000;

#[derive(Debug, Clone)]
pub struct CallFilter {
    pub server: Option<String>,
    pub tool: Option<String>,
    pub window_ms: u64,
    pub now: i64,
}

impl CallFilter {
    fn window(&self) -> i64 {
        self.window_ms.min(self.now.cast_unsigned()).cast_signed()
    }
}

struct Call<'a> {
    at: i64,
    server: &'a str,
    tool: &'a str,
    client: &'a str,
    outcome: CallOutcome,
    input_required: bool,
    duration_us: u64,
    output_bytes: u64,
}

/// Percentiles to within 1%, in bounded memory.
struct Latencies(Histogram<u32>);

impl Default for Latencies {
    fn default() -> Self {
        Self(Histogram::new(2).expect("two digits are allowed"))
    }
}

impl Latencies {
    /// A call that the host abandoned says nothing about how long an answer takes.
    fn add(&mut self, call: &Call<'_>) {
        if call.outcome != CallOutcome::Disconnect {
            let _ = self.0.record(call.duration_us);
        }
    }

    fn percentile_ms(&self, percentile: f64) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.0.value_at_percentile(percentile) as f64 / 1000.0)
    }
}

fn each_call(
    connection: &Connection,
    filter: &CallFilter,
    since: i64,
    mut visit: impl FnMut(Call<'_>),
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare_cached(
        "SELECT at, server, coalesce(subject, ''), client, outcome, error_code, input_required, duration_us, output_bytes
         FROM calls WHERE at >= ?1 AND method = ?2 AND (?3 IS NULL OR server = ?3) AND (?4 IS NULL OR subject = ?4)",
    )?;
    let mut rows = statement.query(params![since, method::CALL_TOOL, filter.server, filter.tool])?;
    while let Some(row) = rows.next()? {
        visit(Call {
            at: row.get(0)?,
            server: row.get_ref(1)?.as_str()?,
            tool: row.get_ref(2)?.as_str()?,
            client: row.get_ref(3)?.as_str()?,
            outcome: CallOutcome::from_columns(row.get_ref(4)?.as_str()?, row.get(5)?),
            input_required: row.get(6)?,
            duration_us: row.get::<_, i64>(7)?.cast_unsigned(),
            output_bytes: row.get::<_, i64>(8)?.cast_unsigned(),
        });
    }
    Ok(())
}

pub(crate) fn by_tool(connection: &Connection, filter: &CallFilter) -> rusqlite::Result<Vec<ToolMetrics>> {
    let mut tools: BTreeMap<(String, String), (ToolMetrics, Latencies)> = BTreeMap::new();
    each_call(connection, filter, filter.now - filter.window(), |call| {
        let mut key = (call.server.to_owned(), call.tool.to_owned());
        if tools.len() >= MAX_TOOLS && !tools.contains_key(&key) {
            key.1 = OTHERS.to_owned();
        }
        let (metrics, latencies) = tools.entry(key).or_default();
        latencies.add(&call);
        metrics.calls += 1;
        metrics.output_bytes += call.output_bytes;
        metrics.input_required += u64::from(call.input_required);
        let has_room = metrics.clients.len() < MAX_KEYS_PER_TOOL || metrics.clients.contains_key(call.client);
        *metrics.clients.entry(if has_room { call.client } else { OTHERS }.to_owned()).or_default() += 1;
        match call.outcome {
            CallOutcome::Ok => {}
            CallOutcome::ToolError => metrics.tool_errors += 1,
            CallOutcome::ProtocolError(code) => *metrics.protocol_errors.entry(code).or_default() += 1,
            CallOutcome::Disconnect => metrics.disconnects += 1,
        }
    })?;
    let finish = |((server, tool), (metrics, latencies)): (_, (ToolMetrics, Latencies))| {
        let [p50_ms, p95_ms, p99_ms] =
            [50.0, 95.0, 99.0].map(|at| latencies.percentile_ms(at).unwrap_or_default());
        ToolMetrics { server, tool, p50_ms, p95_ms, p99_ms, ..metrics }
    };
    Ok(tools.into_iter().map(finish).collect())
}

pub(crate) fn series(
    connection: &Connection,
    filter: &CallFilter,
    points: usize,
) -> rusqlite::Result<Series> {
    let points = points.clamp(1, MAX_POINTS);
    let step_ms = (filter.window() / points as i64).max(1);
    // Steps lie on a fixed grid, so that a chart does not tremble as it is refreshed.
    let start = (filter.now / step_ms + 1 - points as i64) * step_ms;
    let (mut calls, mut errors) = (vec![0; points], vec![0; points]);
    let mut latencies: BTreeMap<usize, Latencies> = BTreeMap::new();
    each_call(connection, filter, start, |call| {
        let step = (((call.at - start) / step_ms) as usize).min(points - 1);
        calls[step] += 1;
        errors[step] +=
            u64::from(matches!(call.outcome, CallOutcome::ToolError | CallOutcome::ProtocolError(_)));
        latencies.entry(step).or_default().add(&call);
    })?;
    let column = |at| (0..points).map(|step| latencies.get(&step)?.percentile_ms(at)).collect();
    Ok(Series { start, step_ms, calls, errors, p50_ms: column(50.0), p95_ms: column(95.0) })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::calls::tests::record;
    use crate::calls::{CallRecord, insert};
    use crate::schema;

    fn database(records: impl IntoIterator<Item = CallRecord>) -> Connection {
        let connection = schema::in_memory();
        (1..).zip(records).for_each(|(id, record)| insert(&connection, id, &record).unwrap());
        connection
    }

    fn last(window_ms: u64) -> CallFilter {
        CallFilter { server: None, tool: None, window_ms, now: 9_999 }
    }

    #[test]
    fn percentiles_are_within_one_percent_and_leave_out_abandoned_calls() {
        let answered = (1..=1000).map(|ms| CallRecord { duration: Duration::from_millis(ms), ..record(5) });
        let abandoned =
            CallRecord { outcome: CallOutcome::Disconnect, duration: Duration::from_secs(60), ..record(5) };
        let tools = by_tool(&database(answered.chain(vec![abandoned; 100])), &last(u64::MAX)).unwrap();
        for (measured, expected) in
            [(tools[0].p50_ms, 500.0), (tools[0].p95_ms, 950.0), (tools[0].p99_ms, 990.0)]
        {
            assert!((measured / expected - 1.0).abs() < 0.01, "{measured} for {expected}");
        }
        assert_eq!((tools[0].calls, tools[0].disconnects), (1100, 100));
    }

    #[test]
    fn a_series_puts_each_tool_call_in_its_step() {
        let failed = CallRecord { outcome: CallOutcome::ToolError, ..record(9_500) };
        let listing = CallRecord { method: "tools/list".into(), ..record(9_500) };
        let connection = database([record(6_999), record(7_000), record(9_000), failed, listing]);
        let series = series(&connection, &last(3_000), 3).unwrap();
        assert_eq!((series.start, series.calls, series.errors), (7_000, vec![1, 0, 2], vec![0, 0, 1]));
        assert_eq!(series.p50_ms[1], None);
    }

    #[test]
    fn a_flood_of_client_names_is_counted_in_full_under_few_keys() {
        let connection =
            database((0..500).map(|number| CallRecord { client: number.to_string(), ..record(5) }));
        let clients = by_tool(&connection, &last(u64::MAX)).unwrap().remove(0).clients;
        assert_eq!((clients.len(), clients[OTHERS]), (101, 400));
    }
}
