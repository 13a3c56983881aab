use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::Duration;

use bytesize::ByteSize;
use mcpdeck_api::*;

use super::Context;
use crate::output::table;

pub fn run(context: &Context, server: Option<String>, since: Duration) -> Result<(), ApiError> {
    let window_ms = since.as_millis().try_into().unwrap_or(u64::MAX);
    context.output.report(&context.client.call(&GetMetrics { server, window_ms })?, |metrics| {
        if metrics.tools.is_empty() {
            return format!("No tool was called in the last {}.", humantime::format_duration(since));
        }
        let header = [
            "SERVER",
            "TOOL",
            "CALLS",
            "P50 MS",
            "P95 MS",
            "P99 MS",
            "ISERROR",
            "PROTOCOL ERRORS",
            "INPUT",
            "DISCONNECTS",
            "OUTPUT",
            "CLIENTS",
        ];
        table(header, metrics.tools.iter().map(row))
    });
    Ok(())
}

fn row(tool: &ToolMetrics) -> [String; 12] {
    let rate = |count: u64| {
        if count == 0 { "-".to_owned() } else { format!("{:.1}%", 100.0 * count as f64 / tool.calls as f64) }
    };
    let [p50, p95, p99] =
        [tool.p50_ms, tool.p95_ms, tool.p99_ms].map(|milliseconds| format!("{milliseconds:.1}"));
    [
        tool.server.clone(),
        tool.tool.clone(),
        tool.calls.to_string(),
        p50,
        p95,
        p99,
        rate(tool.tool_errors),
        counts(&tool.protocol_errors),
        rate(tool.input_required),
        tool.disconnects.to_string(),
        ByteSize(tool.output_bytes).to_string(),
        counts(&tool.clients),
    ]
}

fn counts(by_key: &BTreeMap<impl Display, u64>) -> String {
    let each: Vec<String> = by_key.iter().map(|(key, count)| format!("{key} ({count})")).collect();
    if each.is_empty() { "-".to_owned() } else { each.join(", ") }
}
