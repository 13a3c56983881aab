//! The table and the chart of a range that ends now.

use std::collections::{BTreeMap, BTreeSet};

use mcpdeck_api::{HostSeries, Metrics, OTHER_NAMES, Points, Series, ToolMetrics};
use rusqlite::Connection;

use super::CallFilter;
use super::measures::{Cell, Measures};
use super::sheet::{self, ByHost, MAX_PAIRS, Sheet};
use super::sources::{self, ALL_SERVERS, Call, Span};
use super::tiers::{Marks, TIERS, TOP};

/// Up to this many records are read one by one, so that a range can begin inside a block.
const MAX_EDGE_RECORDS: i64 = 10_000;
/// Once a table has this many pairs of a tool and a host, each further server gets only `FEW_PAIRS`.
const MAX_TABLE_PAIRS: usize = 20_000;
const FEW_PAIRS: usize = 200;
const MAX_LISTED_HOSTS: usize = 1000;
const MAX_POINTS: usize = 1000;
const MAX_CHARTED_HOSTS: usize = 5;

/// Calls from before `oldest` are past their age, though a block may still hold them.
pub(crate) fn by_tool(
    connection: &Connection,
    filter: &CallFilter,
    oldest: i64,
) -> rusqlite::Result<Metrics> {
    let snapshot = &connection.unchecked_transaction()?;
    let (marks, server) = (Marks::load(snapshot)?, filter.server.as_deref());
    let asked = (filter.now - filter.window()).max(oldest).max(marks.tiers_since[TOP]);
    let finest = marks.finest_at(asked).unwrap_or(TOP);
    let edge = (asked, TIERS[finest].ceil(asked));
    let is_exact = asked >= marks.records_since && has_few_records(snapshot, edge)?;
    let since = if is_exact { asked } else { TIERS[finest].floor(asked) };

    let mut calls = sources::calls_by_id(snapshot, (marks.rolled_id, i64::MAX), server)?;
    calls.retain(|call| call.at >= since);
    if is_exact {
        calls.extend(sources::calls_by_time(snapshot, edge, marks.rolled_id, server)?);
    }
    let mut servers: BTreeMap<String, (Vec<Call>, Vec<i64>)> = BTreeMap::new();
    calls.into_iter().for_each(|call| servers.entry(call.server.clone()).or_default().0.push(call));
    // Each tier reaches only to where a block of the next begins, so any range is a few blocks.
    for (tier, blocks) in TIERS.iter().enumerate().skip(finest) {
        let until = TIERS.get(tier + 1).map_or(i64::MAX, |next| next.ceil(since));
        for place in sources::places(snapshot, &Span { tier, since: blocks.ceil(since), until }, server)? {
            servers.entry(place.server).or_default().1.push(place.id);
        }
    }

    let (mut tools, mut hosts, mut room) = (Vec::new(), BTreeSet::new(), MAX_TABLE_PAIRS);
    for (server, (calls, ids)) in servers {
        let mut sheet = Sheet::default();
        let mut add = |tool: &str, host: &str, cell: &Cell| {
            if hosts.len() < MAX_LISTED_HOSTS && !hosts.contains(host) {
                hosts.insert(host.to_owned());
            }
            if filter.has_tool(tool) && filter.has_host(host) {
                sheet.at(tool, host).add(cell);
            }
        };
        calls.iter().for_each(|call| add(&call.tool, &call.host, &call.cell));
        for id in ids {
            sources::with_sheet(snapshot, id, |bytes| sheet::each_cell(bytes, &mut add))?;
        }
        let sheet = sheet.trimmed(room.clamp(FEW_PAIRS, MAX_PAIRS));
        room = room.saturating_sub(sheet.pairs());
        for (tool, by_host) in sheet.0.sorted_unstable_by(|one, _, other, _| one.cmp(other)) {
            let named = |row| ToolMetrics { server: server.clone(), tool: tool.clone(), ..row };
            if filter.by_host {
                tools.extend(row_of_each(by_host).map(named));
            } else {
                tools.push(named(row_of_all(by_host)));
            }
        }
    }
    Ok(Metrics { tools, since, until: filter.now, hosts: hosts.into_iter().collect() })
}

fn has_few_records(connection: &Connection, (since, until): (i64, i64)) -> rusqlite::Result<bool> {
    let query = "SELECT NOT EXISTS (SELECT 1 FROM calls WHERE at >= ? AND at < ? LIMIT 1 OFFSET ?)";
    connection.query_row(query, [since, until, MAX_EDGE_RECORDS], |row| row.get(0))
}

fn row_of_each(by_host: ByHost) -> impl Iterator<Item = ToolMetrics> {
    by_host.sorted_unstable_by(|one, _, other, _| one.cmp(other)).map(|(host, measures)| ToolMetrics {
        clients: [(host.clone(), measures.calls())].into(),
        host: Some(host),
        ..measures.report()
    })
}

fn row_of_all(by_host: ByHost) -> ToolMetrics {
    let report = merged(by_host.values()).report();
    ToolMetrics { clients: by_host.into_iter().map(|(host, sums)| (host, sums.calls())).collect(), ..report }
}

fn merged<'a>(parts: impl IntoIterator<Item = &'a Measures>) -> Measures {
    let mut whole = Measures::default();
    parts.into_iter().for_each(|part| whole.merge(part));
    whole
}

/// Steps lie on a fixed grid, so that a chart does not tremble as it is refreshed.
struct Grid {
    start: i64,
    step_ms: i64,
    points: usize,
}

impl Grid {
    /// Of whole blocks of the tier, with at most `points` steps.
    fn of(tier: usize, filter: &CallFilter, points: usize) -> Self {
        let window = filter.window().max(1);
        let step_ms = TIERS[tier].ceil((window / points as i64).max(1));
        let points = (window.unsigned_abs().div_ceil(step_ms.unsigned_abs()) as usize).min(points);
        Self { start: (filter.now / step_ms + 1 - points as i64) * step_ms, step_ms, points }
    }

    fn step_of(&self, at: i64) -> usize {
        (((at - self.start) / self.step_ms) as usize).min(self.points - 1)
    }
}

pub(crate) fn series(
    connection: &Connection,
    filter: &CallFilter,
    points: usize,
    oldest: i64,
) -> rusqlite::Result<Series> {
    let snapshot = &connection.unchecked_transaction()?;
    let (marks, server) = (Marks::load(snapshot)?, filter.server.as_deref());
    let (points, oldest) = (points.clamp(1, MAX_POINTS), oldest.max(marks.tiers_since[TOP]));
    let finest = (0..TOP).find(|&tier| marks.has(tier, Grid::of(tier, filter, points).start.max(oldest)));
    let finest = finest.unwrap_or(TOP);
    let grid = Grid::of(finest, filter, points);
    let since = grid.start.max(TIERS[finest].floor(oldest));
    let fits = |tier: &usize| grid.step_ms % TIERS[*tier].width == 0 && since % TIERS[*tier].width == 0;
    let tier = (finest..=TOP).rfind(fits).unwrap_or(finest);

    let mut steps: Vec<ByHost> = (0..grid.points).map(|_| ByHost::new()).collect();
    let mut add = |at, tool: &str, host: &str, cell: &Cell| {
        if at >= since && filter.has_tool(tool) && filter.has_host(host) {
            sheet::named(&mut steps[grid.step_of(at)], if filter.by_host { host } else { "" }).add(cell);
        }
    };
    for call in sources::calls_by_id(snapshot, (marks.rolled_id, i64::MAX), server)? {
        add(call.at, &call.tool, &call.host, &call.cell);
    }
    let sheets_of = server.or(filter.tool.is_none().then_some(ALL_SERVERS));
    for place in sources::places(snapshot, &Span { tier, since, until: i64::MAX }, sheets_of)? {
        let add = |tool: &str, host: &str, cell: &Cell| add(place.start, tool, host, cell);
        sources::with_sheet(snapshot, place.id, |bytes| sheet::each_cell(bytes, add))?;
    }
    let hosts = if filter.by_host { split(&steps) } else { Vec::new() };
    Ok(Series { start: grid.start, step_ms: grid.step_ms, points: points_of(&steps, |_| true), hosts })
}

fn split(steps: &[ByHost]) -> Vec<HostSeries> {
    let mut named = sheet::busiest(steps, MAX_CHARTED_HOSTS);
    named.sort();
    let rest = points_of(steps, |host| !named.iter().any(|name| name == host));
    let rest = rest.calls.iter().any(|&calls| calls > 0).then(|| (rest, OTHER_NAMES.to_owned()));
    let named = named.into_iter().map(|name| (points_of(steps, |host| host == name), name));
    named.chain(rest).map(|(points, host)| HostSeries { host, points }).collect()
}

fn points_of(steps: &[ByHost], has_host: impl Fn(&str) -> bool) -> Points {
    let mut points = Points::default();
    for step in steps {
        let measures = merged(step.iter().filter(|(host, _)| has_host(host)).map(|(_, measures)| measures));
        let [p50, p95, p99] = measures.percentiles_ms();
        points.calls.push(measures.calls());
        points.errors.push(measures.errors());
        points.tool_errors.push(measures.tool_errors());
        points.p50_ms.push(p50);
        points.p95_ms.push(p95);
        points.p99_ms.push(p99);
    }
    points
}
