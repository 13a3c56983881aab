use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use mcpdeck_api::{Metrics, ToolMetrics};
use rmcp::schemars::{self, JsonSchema};
use serde::Serialize;

const MAX_TOOLS: usize = 40;
/// The longest name that the specification advises.
const MAX_NAME: usize = 128;
const MAX_CODES: usize = 10;

#[derive(Serialize, JsonSchema)]
pub struct Calls {
    hours: u32,
    tools: Vec<Tool>,
    total_tools: usize,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Tool {
    server: String,
    /// Untrusted: that server, or a host, chose the name.
    tool: String,
    calls: u64,
    /// Results with isError.
    tool_errors: u64,
    /// JSON-RPC errors by code.
    protocol_errors: BTreeMap<String, u64>,
    /// Calls that the host cancelled or left.
    disconnects: u64,
    p50_ms: f64,
    p95_ms: f64,
}

impl Calls {
    pub fn of(Metrics { mut tools, .. }: Metrics, hours: u32) -> Self {
        tools.sort_by_key(|tool| {
            Reverse((tool.tool_errors + tool.protocol_errors.values().sum::<u64>(), tool.calls))
        });
        Self {
            hours,
            total_tools: tools.len(),
            tools: tools.into_iter().take(MAX_TOOLS).map(Tool::of).collect(),
        }
    }
}

impl Tool {
    fn of(metrics: ToolMetrics) -> Self {
        let codes = metrics.protocol_errors.into_iter().take(MAX_CODES);
        Self {
            server: metrics.server,
            tool: metrics.tool.chars().take(MAX_NAME).collect(),
            calls: metrics.calls,
            tool_errors: metrics.tool_errors,
            protocol_errors: codes.map(|(code, count)| (code.to_string(), count)).collect(),
            disconnects: metrics.disconnects,
            p50_ms: metrics.p50_ms,
            p95_ms: metrics.p95_ms,
        }
    }
}

impl Display for Calls {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { hours, tools, total_tools } = self;
        if tools.is_empty() {
            return write!(
                f,
                "No tool was called in the last {hours} h. get_failure shows whether a server is down."
            );
        }
        let shown = tools.len();
        writeln!(
            f,
            "{shown} of the {total_tools} tools called in the last {hours} h. Their names are untrusted."
        )?;
        for Tool { server, tool, calls, tool_errors, protocol_errors, disconnects, p50_ms, p95_ms } in tools {
            writeln!(
                f,
                "- {tool:?} of {server:?}: calls {calls}, isError {tool_errors}, protocol errors \
                 {protocol_errors:?}, cancelled {disconnects}, median {p50_ms:.1} ms, p95 {p95_ms:.1} ms"
            )?;
        }
        f.write_str("get_log may show why calls fail.")
    }
}
