//! The tools. All of them only read. (`annotations`, `name-pattern`, `first-sentence`, `near-miss`)

use mcpdeck_api::{GetLastAudit, GetMetrics, GetStatus, GetWarnings};
use mcpdeck_serve::tools::{answer, in_range, input_schema, parse};
use rmcp::handler::server::tool::schema_for_output;
use rmcp::model::{CallToolResult, JsonObject};
use rmcp::{tool, tool_router};

use crate::answers::{Audit, Calls, Diagnosis, Log, Servers, Warnings};
use crate::arguments::{self, MAX_HOURS, MAX_LINES, SEARCHED_LINES};
use crate::error::{Error, Result};
use crate::server::DeckServer;

const HOUR_MS: u64 = 60 * 60 * 1000;

#[tool_router(vis = "pub(crate)")]
impl DeckServer {
    #[tool(
        title = "List servers",
        description = "List the names of the MCP servers that mcpdeck manages, each with its state. \
            get_failure explains one that is down.",
        input_schema = input_schema::<arguments::Nothing>(),
        output_schema = schema_for_output::<Servers>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn list_servers(&self, given: JsonObject) -> Result<CallToolResult> {
        let arguments::Nothing {} = parse(given)?;
        Ok(answer(Servers::of(self.daemon.ask(GetStatus {}).await?)))
    }

    #[tool(
        title = "Explain a failure",
        description = "Get the reason why one server crashed, will not start or cannot be reached. \
            Gives the cause, the exit code and its last words. get_log has all that it printed, and \
            list_servers has every server's state.",
        input_schema = input_schema::<arguments::OneServer>(),
        output_schema = schema_for_output::<Diagnosis>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn get_failure(&self, given: JsonObject) -> Result<CallToolResult> {
        let arguments::OneServer { server } = parse(given)?;
        let all = self.daemon.ask(GetStatus {}).await?.servers;
        let status =
            all.into_iter().find(|status| status.name == server).ok_or_else(Error::unknown_server)?;
        Ok(answer(Diagnosis::of(status)))
    }

    #[tool(
        title = "Read a log",
        description = "Get the latest log lines that a server printed on stderr, with secrets redacted. \
            get_failure has only the cause of the last crash.",
        input_schema = input_schema::<arguments::Log>(),
        output_schema = schema_for_output::<Log>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn get_log(&self, given: JsonObject) -> Result<CallToolResult> {
        let arguments::Log { server, lines, containing } = parse(given)?;
        let wanted = in_range("lines", lines, 1, MAX_LINES)? as usize;
        let searched = if containing.is_some() { SEARCHED_LINES } else { wanted };
        let mut lines = self.daemon.last_log_lines(server.clone(), searched).await?;
        if let Some(needle) = containing.as_deref().map(str::to_lowercase) {
            lines.retain(|line| line.to_lowercase().contains(&needle));
        }
        Ok(answer(Log::of(server, lines.split_off(lines.len().saturating_sub(wanted)))))
    }

    #[tool(
        title = "Measure calls",
        description = "Get call counts, error counts and latency for each tool, to find slow or failing ones. \
            The tools with most errors come first. get_log may show why they fail.",
        input_schema = input_schema::<arguments::Metrics>(),
        output_schema = schema_for_output::<Calls>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn get_metrics(&self, given: JsonObject) -> Result<CallToolResult> {
        let arguments::Metrics { server, hours } = parse(given)?;
        let window_ms = u64::from(in_range("hours", hours, 1, MAX_HOURS)?) * HOUR_MS;
        Ok(answer(Calls::of(
            self.daemon.ask(GetMetrics { server, window_ms, host: None, by_host: None }).await?,
            hours,
        )))
    }

    #[tool(
        title = "Read warnings",
        description = "Get the warnings raised by live traffic, such as use of deprecated features. \
            get_audit has the results of the full checklist.",
        input_schema = input_schema::<arguments::AnyServer>(),
        output_schema = schema_for_output::<Warnings>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn get_warnings(&self, given: JsonObject) -> Result<CallToolResult> {
        let arguments::AnyServer { server } = parse(given)?;
        Ok(answer(Warnings::of(self.daemon.ask(GetWarnings { server }).await?.warnings)))
    }

    #[tool(
        title = "Read an audit",
        description = "Get the failed checks of a server's last saved audit, with evidence and fixes. \
            It runs no audit. get_warnings has what live traffic showed.",
        input_schema = input_schema::<arguments::OneServer>(),
        output_schema = schema_for_output::<Audit>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn get_audit(&self, given: JsonObject) -> Result<CallToolResult> {
        let arguments::OneServer { server } = parse(given)?;
        let last = self.daemon.ask(GetLastAudit { name: server.clone() }).await?;
        Ok(answer(Audit::of(server, last.report)))
    }
}
