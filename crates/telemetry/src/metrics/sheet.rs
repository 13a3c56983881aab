//! One server's sums, by tool and host.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use mcpdeck_api::OTHER_NAMES;
use serde::{Deserialize, Serialize};

use super::measures::{Cell, Measures};

/// Hosts choose their own names and those that they call, so only this many are told apart.
const MAX_HOSTS: usize = 100;
pub(super) const MAX_PAIRS: usize = 10_000;

pub(super) type ByHost = IndexMap<String, Measures>;

#[derive(Default)]
pub(super) struct Sheet(pub IndexMap<String, ByHost>);

/// The form on disk, in postcard's encoding. Its fields and their order never change.
#[derive(Default, Serialize, Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    hosts: Vec<&'a str>,
    /// Each cell comes with the index of its host.
    #[serde(borrow)]
    tools: Vec<(&'a str, Vec<(usize, Cell)>)>,
}

/// Gives each tool, host and cell of a stored sheet.
pub(super) fn each_cell(bytes: &[u8], mut visit: impl FnMut(&str, &str, &Cell)) {
    // One damaged sheet must stop neither the reports nor the pruning.
    let Stored { hosts, tools } = postcard::from_bytes(bytes).unwrap_or_else(|error| {
        tracing::warn!("a block of metrics is damaged, and left out: {error}");
        Stored::default()
    });
    for (tool, cells) in &tools {
        cells.iter().for_each(|(host, cell)| visit(tool, hosts.get(*host).unwrap_or(&OTHER_NAMES), cell));
    }
}

/// Unlike `entry`, it copies the name only when it is new.
pub(super) fn named<'a, T: Default>(map: &'a mut IndexMap<String, T>, name: &str) -> &'a mut T {
    let index = map.get_index_of(name).unwrap_or_else(|| map.insert_full(name.to_owned(), T::default()).0);
    &mut map[index]
}

/// The hosts with most calls, the busiest first.
pub(super) fn busiest<'a>(groups: impl IntoIterator<Item = &'a ByHost>, most: usize) -> Vec<String> {
    let mut calls = IndexMap::<String, u64>::new();
    for (host, measures) in groups.into_iter().flatten().filter(|(host, _)| *host != OTHER_NAMES) {
        *named(&mut calls, host) += measures.calls();
    }
    calls.sort_by(|host, calls, other, other_calls| (other_calls, host).cmp(&(calls, other)));
    calls.into_keys().take(most).collect()
}

impl Sheet {
    pub fn at(&mut self, tool: &str, host: &str) -> &mut Measures {
        named(named(&mut self.0, tool), host)
    }

    pub fn add_stored(&mut self, bytes: &[u8]) {
        each_cell(bytes, |tool, host, cell| self.at(tool, host).add(cell));
    }

    pub fn pairs(&self) -> usize {
        self.0.values().map(ByHost::len).sum()
    }

    /// Names beyond the limits are counted together. Tools that have worked stay before those that never have,
    /// so that a flood of invented names pushes out no real one.
    pub fn trimmed(self, max_pairs: usize) -> Self {
        let hosts = busiest(self.0.values(), MAX_HOSTS + 1);
        if hosts.len() <= MAX_HOSTS && self.pairs() <= max_pairs {
            return self;
        }
        let hosts: HashSet<_> = hosts.into_iter().take(MAX_HOSTS).collect();
        let mut tools = self.0;
        tools.sort_by_cached_key(|_, by_host| {
            let calls: u64 = by_host.values().map(Measures::calls).sum();
            Reverse((calls - by_host.values().map(Measures::errors).sum::<u64>(), calls))
        });
        let (mut trimmed, mut pairs) = (Self::default(), 0);
        for (tool, by_host) in &tools {
            let tool = if pairs < max_pairs { tool } else { OTHER_NAMES };
            let kept = named(&mut trimmed.0, tool);
            for (host, measures) in by_host {
                named(kept, if hosts.contains(host) { host } else { OTHER_NAMES }).merge(measures);
            }
            pairs += kept.len();
        }
        trimmed
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let sheet = self.trimmed(MAX_PAIRS);
        let (mut hosts, mut tools) = (IndexSet::new(), Vec::new());
        for (tool, by_host) in &sheet.0 {
            let cells = by_host.iter().map(|(host, sums)| (hosts.insert_full(host.as_str()).0, sums.pack()));
            tools.push((tool.as_str(), cells.collect()));
        }
        let stored = Stored { hosts: hosts.into_iter().collect(), tools };
        postcard::to_extend(&stored, Vec::new()).expect("every length is known")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::calls::CallOutcome;

    #[test]
    fn the_form_on_disk_stays_as_it_was_released() {
        let mut sheet = Sheet::default();
        sheet.at("t", "h").add(&Cell::of_call(CallOutcome::ProtocolError(-3), true, 100, 9));
        sheet.at("t", "h").add(&Cell::of_call(CallOutcome::ToolError, false, 130, 1));
        (0..3).for_each(|_| sheet.at("t", "h").add(&Cell::of_call(CallOutcome::Disconnect, true, 5, 0)));
        let (names, counts) = ([1, 1, b'h', 1, 1, b't', 1, 0], [5, 1, 4, 3, 10]);
        assert_eq!(sheet.into_bytes(), [&names[..], &counts, &[1, 5, 1], &[2, 100, 1, 29, 1]].concat());
    }
}
