//! The sums of a set of calls.

use std::collections::BTreeMap;

use mcpdeck_api::ToolMetrics;
use serde::{Deserialize, Serialize};

use super::latencies::{self, Latencies, Packed};
use crate::calls::CallOutcome;

/// Servers choose their codes, so only this many are told apart.
const MAX_CODES: usize = 100;
const OTHER_CODES: i64 = 0;

/// The form on disk. Its fields and their order never change.
#[derive(Serialize, Deserialize)]
pub(super) struct Cell {
    counts: Counts,
    protocol_errors: Vec<(i64, u64)>,
    latencies: Packed,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Counts {
    calls: u64,
    tool_errors: u64,
    input_required: u64,
    disconnects: u64,
    output_bytes: u64,
}

/// The form that is quick to add to.
#[derive(Default)]
pub(super) struct Measures {
    counts: Counts,
    protocol_errors: BTreeMap<i64, u64>,
    latencies: Latencies,
}

impl Cell {
    pub fn of_call(outcome: CallOutcome, input_required: bool, duration_us: u64, output_bytes: u64) -> Self {
        let is_abandoned = outcome == CallOutcome::Disconnect;
        Self {
            counts: Counts {
                calls: 1,
                tool_errors: (outcome == CallOutcome::ToolError).into(),
                input_required: input_required.into(),
                disconnects: is_abandoned.into(),
                output_bytes,
            },
            protocol_errors: outcome.columns().1.map(|code| (code, 1)).into_iter().collect(),
            // A call that the host abandoned says nothing about how long an answer takes.
            latencies: if is_abandoned { Packed::new() } else { latencies::pack_one(duration_us) },
        }
    }
}

impl Measures {
    pub fn add(&mut self, cell: &Cell) {
        self.add_counts(cell.counts, cell.protocol_errors.iter().copied());
        self.latencies.add(&cell.latencies);
    }

    pub fn merge(&mut self, other: &Self) {
        self.add_counts(other.counts, other.codes());
        self.latencies.merge(&other.latencies);
    }

    pub fn pack(&self) -> Cell {
        Cell {
            counts: self.counts,
            protocol_errors: self.codes().collect(),
            latencies: self.latencies.pack(),
        }
    }

    pub fn calls(&self) -> u64 {
        self.counts.calls
    }

    pub fn tool_errors(&self) -> u64 {
        self.counts.tool_errors
    }

    pub fn errors(&self) -> u64 {
        self.counts.tool_errors + self.protocol_errors.values().sum::<u64>()
    }

    pub fn percentiles_ms(&self) -> [Option<f64>; 3] {
        self.latencies.percentiles_ms()
    }

    /// All but the names.
    pub fn report(&self) -> ToolMetrics {
        let Counts { calls, tool_errors, input_required, disconnects, output_bytes } = self.counts;
        let [p50_ms, p95_ms, p99_ms] = self.percentiles_ms().map(Option::unwrap_or_default);
        ToolMetrics {
            calls,
            tool_errors,
            protocol_errors: self.protocol_errors.clone(),
            input_required,
            disconnects,
            p50_ms,
            p95_ms,
            p99_ms,
            output_bytes,
            ..ToolMetrics::default()
        }
    }

    fn codes(&self) -> impl Iterator<Item = (i64, u64)> {
        self.protocol_errors.iter().map(|(&code, &count)| (code, count))
    }

    fn add_counts(&mut self, more: Counts, codes: impl Iterator<Item = (i64, u64)>) {
        self.counts.calls += more.calls;
        self.counts.tool_errors += more.tool_errors;
        self.counts.input_required += more.input_required;
        self.counts.disconnects += more.disconnects;
        self.counts.output_bytes += more.output_bytes;
        for (code, count) in codes {
            let named =
                self.protocol_errors.len() - usize::from(self.protocol_errors.contains_key(&OTHER_CODES));
            let has_room = named < MAX_CODES || self.protocol_errors.contains_key(&code);
            *self.protocol_errors.entry(if has_room { code } else { OTHER_CODES }).or_default() += count;
        }
    }
}
