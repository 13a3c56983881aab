//! The measures of tool calls, from sums that are kept beside the records.
//!
//! Time is cut into blocks, in tiers from fine to coarse. A *sheet* holds the sums of one server in one block.
//! Records are *rolled* into the finest tier that is still kept for their time. Once a block has ended, its
//! sheets are *folded*: added to the next tier, and kept for as long as their own tier is.
//!
//! Invariant: each call is in exactly one of two places, a record that is not rolled yet or a sheet that is not
//! folded yet. Every move is a transaction, so a report is exact at any moment and after any crash.

mod latencies;
mod measures;
mod report;
pub(crate) mod rollup;
mod sheet;
mod sources;
#[cfg(test)]
mod tests;
pub(crate) mod tiers;

pub(crate) use report::{by_tool, series};

#[derive(Debug, Clone, Default)]
pub struct CallFilter {
    pub server: Option<String>,
    pub tool: Option<String>,
    pub host: Option<String>,
    pub by_host: bool,
    pub window_ms: u64,
    pub now: i64,
}

impl CallFilter {
    fn window(&self) -> i64 {
        self.window_ms.min(self.now.cast_unsigned()).cast_signed()
    }

    fn has_tool(&self, tool: &str) -> bool {
        self.tool.as_deref().is_none_or(|wanted| wanted == tool)
    }

    fn has_host(&self, host: &str) -> bool {
        self.host.as_deref().is_none_or(|wanted| wanted == host)
    }
}
