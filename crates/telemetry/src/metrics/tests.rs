use std::collections::BTreeMap;
use std::time::Duration;

use mcpdeck_api::{Metrics, OTHER_NAMES, ToolMetrics};
use rusqlite::Connection;

use super::sheet::MAX_PAIRS;
use super::*;
use crate::calls::tests::record;
use crate::calls::{CallOutcome, CallRecord, insert};
use crate::upkeep::tests::{UNLIMITED, finish};
use crate::upkeep::{self, Retention};
use crate::{schema, traffic};

const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// A block of every tier begins here.
const TODAY: i64 = 21_000 * DAY;
const CHARTS: [(i64, usize); 5] = [(5 * MINUTE, 60), (HOUR, 60), (DAY, 48), (7 * DAY, 56), (30 * DAY, 60)];

/// A database, and every call that it was ever given.
struct History {
    connection: Connection,
    records: Vec<CallRecord>,
}

impl History {
    fn of(records: impl IntoIterator<Item = CallRecord>) -> Self {
        let mut history = Self { connection: schema::in_memory(), records: Vec::new() };
        records.into_iter().for_each(|record| history.add(record));
        history
    }

    fn add(&mut self, record: CallRecord) {
        insert(&self.connection, traffic::last_id(&self.connection).unwrap() + 1, &record).unwrap();
        self.records.push(record);
    }

    fn tools(&self, filter: &CallFilter) -> Metrics {
        by_tool(&self.connection, filter, 0).unwrap()
    }

    fn matching(&self, filter: &CallFilter, since: i64) -> impl Iterator<Item = &CallRecord> {
        self.records.iter().filter(move |call| {
            (call.ended_at >= since && call.method == "tools/call")
                && filter.server.as_ref().is_none_or(|server| *server == call.server)
                && (filter.tool.is_none() || filter.tool == call.subject)
                && filter.host.as_ref().is_none_or(|host| *host == call.client)
        })
    }

    /// Compares the table with the calls from its `since` on, and gives that time.
    fn check_table(&self, filter: &CallFilter) -> i64 {
        let metrics = self.tools(filter);
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for call in self.matching(filter, metrics.since) {
            let key = (&call.server, &call.subject, filter.by_host.then_some(&call.client));
            groups.entry(key).or_default().push(call);
        }
        assert_eq!(metrics.tools.len(), groups.len(), "{filter:?}");
        for (row, ((server, tool, host), calls)) in metrics.tools.iter().zip(groups) {
            let mut expected = ToolMetrics {
                server: server.clone(),
                tool: tool.clone().unwrap(),
                host: host.cloned(),
                p50_ms: row.p50_ms,
                p95_ms: row.p95_ms,
                p99_ms: row.p99_ms,
                ..ToolMetrics::default()
            };
            for call in &calls {
                expected.calls += 1;
                expected.input_required += u64::from(call.input_required);
                expected.output_bytes += call.output_bytes as u64;
                *expected.clients.entry(call.client.clone()).or_default() += 1;
                match call.outcome {
                    CallOutcome::Ok => {}
                    CallOutcome::ToolError => expected.tool_errors += 1,
                    CallOutcome::ProtocolError(code) => {
                        *expected.protocol_errors.entry(code).or_default() += 1
                    }
                    CallOutcome::Disconnect => expected.disconnects += 1,
                }
            }
            assert_eq!(*row, expected, "{filter:?}");
            for (percent, measured) in [(50, row.p50_ms), (95, row.p95_ms), (99, row.p99_ms)] {
                check_percentile(&calls, percent, measured);
            }
        }
        metrics.since
    }

    /// Compares each step of the chart with its calls, and gives the length of a step.
    fn check_chart(&self, filter: &CallFilter, points: usize) -> i64 {
        let chart = series(&self.connection, filter, points, 0).unwrap();
        let length = chart.points.calls.len();
        assert!(length <= points && (filter.now - chart.start) / chart.step_ms == length as i64 - 1);
        let of_hosts = chart.hosts.iter().map(|line| (Some(&line.host), &line.points));
        for (host, line) in of_hosts.chain([(None, &chart.points)]) {
            let mut steps = vec![Vec::new(); length];
            for call in
                self.matching(filter, chart.start).filter(|call| host.is_none_or(|host| *host == call.client))
            {
                steps[(((call.ended_at - chart.start) / chart.step_ms) as usize).min(length - 1)].push(call);
            }
            for (step, calls) in steps.iter().enumerate() {
                let has_failed =
                    |call: &&&CallRecord| !matches!(call.outcome, CallOutcome::Ok | CallOutcome::Disconnect);
                let expected = (calls.len() as u64, calls.iter().filter(has_failed).count() as u64);
                assert_eq!((line.calls[step], line.errors[step]), expected, "step {step} of {filter:?}");
                check_percentile(calls, 95, line.p95_ms[step].unwrap_or_default());
            }
        }
        chart.step_ms
    }
}

fn check_percentile(calls: &[&CallRecord], percent: usize, measured_ms: f64) {
    let answered = calls.iter().filter(|call| call.outcome != CallOutcome::Disconnect);
    let mut times: Vec<_> = answered.map(|call| call.duration).collect();
    times.sort();
    let rank = (times.len() * percent).div_ceil(100);
    let exact_ms = rank.checked_sub(1).map_or(0.0, |index| times[index].as_secs_f64() * 1000.0);
    assert!(
        (measured_ms - exact_ms).abs() <= exact_ms * 0.008,
        "p{percent} is {measured_ms}, not {exact_ms}"
    );
}

fn last(window: i64, now: i64) -> CallFilter {
    CallFilter { window_ms: window.unsigned_abs(), now, ..CallFilter::default() }
}

fn any_call(random: &mut fastrand::Rng, at: i64) -> CallRecord {
    let outcomes =
        [CallOutcome::ToolError, CallOutcome::ProtocolError(random.i64(-2..2)), CallOutcome::Disconnect];
    CallRecord {
        server: format!("s{}", random.u8(..3)),
        method: if random.u8(..10) == 0 { "prompts/get" } else { "tools/call" }.into(),
        subject: Some(format!("t{}", random.u8(..4))),
        client: format!("h{}", random.u8(..3)),
        outcome: outcomes.get(random.usize(..10)).copied().unwrap_or(CallOutcome::Ok),
        input_required: random.bool(),
        duration: Duration::from_micros(1e8f64.powf(random.f64()) as u64),
        output_bytes: random.usize(..10_000),
        ..record(at)
    }
}

fn any_filter(random: &mut fastrand::Rng, window: i64, now: i64) -> CallFilter {
    let [server, tool, host] = ["s1", "t1", "h1"].map(|name| (random.u8(..3) == 0).then(|| name.to_owned()));
    CallFilter { server, tool, host, by_host: random.bool(), ..last(window, now) }
}

/// From a millisecond to `most`, each order of magnitude as likely as the next.
fn any_length(random: &mut fastrand::Rng, most: i64) -> i64 {
    (most as f64).powf(random.f64()) as i64
}

#[test]
fn reports_equal_the_calls_wherever_upkeep_has_stopped() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut history, mut now) = (History::of([]), TODAY);
        for _ in 0..200 {
            now += any_length(&mut random, 4 * DAY);
            for _ in 0..random.u8(..12) {
                // Late calls stand for a clock that was changed, and for the records of an older version.
                let at = now + 1 - any_length(&mut random, 40 * DAY);
                history.add(any_call(&mut random, at));
            }
            for _ in 0..random.u8(..8) {
                upkeep::step(&mut history.connection, UNLIMITED, now).unwrap();
            }
            let window = any_length(&mut random, 60 * DAY);
            let filter = any_filter(&mut random, window, now);
            assert_eq!(history.check_table(&filter), now - window);
            history.check_chart(&filter, random.usize(1..100));
            let (window, points) = CHARTS[random.usize(..CHARTS.len())];
            let step = history.check_chart(&any_filter(&mut random, window, now), points);
            assert_eq!(step, window / points as i64);
        }
    }
}

#[test]
fn a_range_holds_the_call_at_its_start_and_not_the_one_before() {
    let now = TODAY + 12_345;
    for (window, _) in CHARTS {
        let mut history = History::of([record(now - window - 1), record(now - window), record(now)]);
        finish(&mut history.connection, UNLIMITED, now);
        assert_eq!(history.tools(&last(window, now)).tools[0].calls, 2);
    }
}

#[test]
fn a_crowded_edge_begins_with_its_block() {
    let mut history = History::of((0..12_000).map(|number| record(TODAY + number / 3)));
    let now = TODAY + 5 * MINUTE;
    finish(&mut history.connection, UNLIMITED, now);
    assert_eq!(history.check_table(&last(5 * MINUTE - 1, now)), TODAY);
    assert_eq!(history.check_table(&last(5 * MINUTE - 1000, now)), TODAY + 1000);
}

fn a_busy_month() -> History {
    let mut random = fastrand::Rng::with_seed(1);
    History::of((0..30_000).map(|number| any_call(&mut random, TODAY - 30 * DAY + number * DAY / 1000)))
}

fn count(history: &History, query: &str) -> i64 {
    history.connection.query_row(query, [], |row| row.get(0)).unwrap()
}

#[test]
fn sums_outlast_the_records_that_did_not_fit() {
    let (mut history, now) = (a_busy_month(), TODAY + 61_234);
    finish(&mut history.connection, Retention { max_bytes: 2_000_000, ..UNLIMITED }, now);
    assert!((1000..20_000).contains(&count(&history, "SELECT count(*) FROM calls")));
    assert_eq!(history.check_table(&last(30 * DAY, now)), TODAY - 30 * DAY);
    assert_eq!(history.check_table(&last(HOUR, now)), now - HOUR);
    assert_eq!(history.check_chart(&last(30 * DAY, now), 60), 12 * HOUR);
}

#[test]
fn sums_that_do_not_fit_lose_detail_first_and_then_their_oldest_days() {
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let mut history = a_busy_month();
    finish(&mut history.connection, Retention { max_bytes: 300_000, ..UNLIMITED }, TODAY);
    assert!(count(&history, size) <= 300_000);
    assert_eq!(history.check_table(&last(30 * DAY, TODAY)), TODAY - 30 * DAY);
    assert_eq!(history.check_chart(&last(30 * DAY, TODAY), 60), 3 * DAY);

    finish(&mut history.connection, Retention { max_bytes: 140_000, ..UNLIMITED }, TODAY);
    assert!(count(&history, size) <= 140_000);
    assert!((TODAY - 27 * DAY..TODAY).contains(&history.check_table(&last(30 * DAY, TODAY))));
}

#[test]
fn sums_go_with_age_and_ids_are_never_used_again() {
    let retention = Retention { max_age: Some(Duration::from_secs(3600)), ..UNLIMITED };
    let mut history = History::of([record(TODAY), record(TODAY + HOUR)]);
    let now = TODAY + HOUR + 1;
    finish(&mut history.connection, retention, now);
    let metrics = by_tool(&history.connection, &last(DAY, now), retention.oldest(now)).unwrap();
    assert_eq!((metrics.since, metrics.tools[0].calls), (TODAY + 1, 1));

    let now = TODAY + 4 * DAY;
    finish(&mut history.connection, retention, now);
    assert_eq!(count(&history, "SELECT (SELECT count(*) FROM calls) + (SELECT count(*) FROM rollups)"), 0);
    history.add(record(now));
    assert_eq!(history.tools(&last(DAY, now)).tools[0].calls, 1);
}

#[test]
fn calls_count_again_after_a_clock_that_ran_ahead_is_set_back() {
    let retention = Retention { max_age: Some(Duration::from_secs(30 * 86_400)), ..UNLIMITED };
    let mut history = History::of([]);
    finish(&mut history.connection, retention, TODAY + 365 * DAY);
    for now in (0..10).map(|minute| TODAY + minute * MINUTE) {
        history.add(record(now));
        finish(&mut history.connection, retention, now);
    }
    let filter = last(5 * MINUTE, TODAY + 9 * MINUTE);
    assert_eq!((history.tools(&filter).tools[0].calls, history.check_chart(&filter, 60)), (6, 5000));
}

/// The table of calls that were rolled and folded into the top tier.
fn summed(records: impl IntoIterator<Item = CallRecord>) -> Vec<ToolMetrics> {
    let mut history = History::of(records);
    for now in [TODAY, TODAY + DAY] {
        finish(&mut history.connection, UNLIMITED, now);
    }
    history.tools(&last(i64::MAX, TODAY + DAY)).tools
}

#[test]
fn a_flood_of_host_names_or_codes_is_counted_in_full_under_few_keys() {
    let flood = (1..=500).map(|number| CallRecord { client: number.to_string(), ..record(TODAY) });
    let clients = summed(flood.chain([record(TODAY), record(TODAY)])).remove(0).clients;
    assert_eq!((clients.len(), clients[OTHER_NAMES], clients["c"]), (101, 401, 2));

    let flood =
        (1..=500).map(|code| CallRecord { outcome: CallOutcome::ProtocolError(code), ..record(TODAY) });
    let codes = summed(flood).remove(0).protocol_errors;
    assert_eq!((codes.len(), codes[&0]), (101, 400));
}

#[test]
fn a_flood_of_invented_tools_pushes_out_no_real_one() {
    let flood = (0..MAX_PAIRS + 2000).map(|number| CallRecord {
        subject: Some(number.to_string()),
        outcome: CallOutcome::ProtocolError(-32602),
        ..record(TODAY)
    });
    let tools = summed(flood.chain([record(TODAY)]));
    assert!(tools.len() <= MAX_PAIRS + 1 && tools.iter().any(|row| row.tool == "t"));
    assert_eq!(tools.iter().map(|row| row.calls).sum::<u64>(), MAX_PAIRS as u64 + 2001);
}

#[test]
fn a_chart_names_the_five_busiest_hosts_and_joins_the_rest() {
    let of_host = |host: usize| vec![CallRecord { client: format!("h{host}"), ..record(TODAY) }; host];
    let history = History::of((1..=7).flat_map(of_host));
    let chart =
        series(&history.connection, &CallFilter { by_host: true, ..last(HOUR, TODAY) }, 1, 0).unwrap();
    let lines: Vec<_> = chart.hosts.iter().map(|line| (line.host.as_str(), line.points.calls[0])).collect();
    assert_eq!(lines, [("h3", 3), ("h4", 4), ("h5", 5), ("h6", 6), ("h7", 7), (OTHER_NAMES, 3)]);
}

#[test]
fn a_damaged_sheet_costs_only_its_own_calls() {
    let mut history = History::of([record(TODAY), CallRecord { server: "other".into(), ..record(TODAY) }]);
    finish(&mut history.connection, UNLIMITED, TODAY);
    history.connection.execute("UPDATE rollups SET sheet = x'ff' WHERE server = 'other'", []).unwrap();
    finish(&mut history.connection, UNLIMITED, TODAY + DAY);
    let tools = history.tools(&last(30 * DAY, TODAY + DAY)).tools;
    assert_eq!(tools.iter().map(|row| (row.server.as_str(), row.calls)).collect::<Vec<_>>(), [("s", 1)]);
}
