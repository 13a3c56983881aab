//! `mcpdeck traffic`: its flags, and what each asks of the daemon.

mod text;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgGroup, Args};
use mcpdeck_api::*;
use mcpdeck_protocol::Json;
use serde_json::json;

use super::Context;
use crate::prompt;

/// A follower that has fallen further behind than this skips to the newest calls.
const MAX_BACKLOG: usize = 100_000;

#[derive(Args)]
#[command(
    group = ArgGroup::new("listing").multiple(true).conflicts_with("action"),
    group = ArgGroup::new("action"),
    after_help = "\
Examples:
  mcpdeck traffic github -f
  mcpdeck traffic --outcome tool-error --since 1h
  mcpdeck traffic --show 1042
  mcpdeck traffic --replay 1042 --arguments '{\"query\": \"other\"}'"
)]
pub struct Traffic {
    /// Only this server
    #[arg(conflicts_with_all = ["show", "replay"])]
    name: Option<String>,
    /// Go on showing new calls
    #[arg(short, long, group = "listing")]
    follow: bool,
    /// How many of the last calls to show
    #[arg(short = 'n', long, default_value_t = 50, group = "listing")]
    calls: usize,
    /// Only this tool, prompt or resource
    #[arg(long, group = "listing")]
    tool: Option<String>,
    /// Only the host that gives itself this name
    #[arg(long, group = "listing")]
    host: Option<String>,
    /// Only ok, tool-error, protocol-error or disconnect
    #[arg(long, group = "listing", value_parser = parse_outcome)]
    outcome: Option<TrafficOutcome>,
    /// How far back to look, such as 15m, 24h or 7d
    #[arg(long, group = "listing", value_parser = humantime::parse_duration)]
    since: Option<Duration>,
    /// Only calls that ended longer ago than this
    #[arg(long, group = "listing", conflicts_with = "follow", value_parser = humantime::parse_duration)]
    until: Option<Duration>,
    /// Only calls with this text in a name, the trace id, the request or the answer
    #[arg(long, group = "listing", value_name = "TEXT")]
    search: Option<String>,
    /// Only calls before this one
    #[arg(long, group = "listing", conflicts_with = "follow", value_name = "ID")]
    before: Option<i64>,
    /// Show one call in full
    #[arg(long, group = "action", value_name = "ID")]
    show: Option<i64>,
    /// Call the tool of this call again; it asks first, unless the tool is read-only
    #[arg(long, group = "action", value_name = "ID")]
    replay: Option<i64>,
    /// Replay with these arguments, or `-` to read them from stdin
    #[arg(long, requires = "replay", conflicts_with_all = ["listing", "show", "clear"], value_name = "JSON")]
    arguments: Option<String>,
    /// Forget the requests and answers that are kept; the list and the metrics stay
    #[arg(long, group = "action")]
    clear: bool,
}

pub fn run(context: &Context, traffic: Traffic) -> Result<ExitCode, ApiError> {
    let Context { client, output, .. } = context;
    if let Some(id) = traffic.replay {
        return replay(context, id, traffic.arguments);
    } else if let Some(id) = traffic.show {
        output.report(&client.call(&GetCall { id })?, text::detail);
    } else if traffic.clear {
        output.report(&client.call(&ClearPayloads { server: traffic.name })?, |done| match done.cleared {
            1 => "Cleared the payloads of 1 call.".to_owned(),
            calls => format!("Cleared the payloads of {calls} calls."),
        });
    } else {
        list(context, traffic)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn list(context: &Context, traffic: Traffic) -> Result<(), ApiError> {
    let Context { client, output, .. } = context;
    let now = jiff::Timestamp::now().as_millisecond();
    let ago = |length: Duration| now.saturating_sub(length.as_millis().try_into().unwrap_or(i64::MAX));
    let Traffic { name: server, tool, host, outcome, search, before, .. } = traffic;
    let (since, until) = (traffic.since.map(ago), traffic.until.map(ago));
    let filter = TrafficFilter { server, tool, host, outcome, since, until, search };
    let changes = traffic.follow.then(|| client.stream(&WatchChanges {})).transpose()?;
    let mut wanted = ListTraffic { filter, before, after: None, limit: traffic.calls };
    let (calls, newest) = gather(client, wanted.clone())?;
    // The calls of a removed server can still be read, but a mistyped name is an error.
    if let Some(name) = wanted.filter.server.clone().filter(|_| calls.is_empty()) {
        client.call(&GetDefinition { name })?;
    }
    let Some(changes) = changes else {
        output.report(&json!({ "calls": calls }), |_| text::list(&calls));
        return Ok(());
    };
    output.report(&json!({ "calls": calls }), |_| text::followed_header() + &text::followed(&calls));
    (wanted.after, wanted.limit) = (Some(newest), MAX_BACKLOG);
    for change in changes {
        if change? == Change::Metrics {
            let (calls, newest) = gather(client, wanted.clone())?;
            wanted.after = Some(newest);
            if !calls.is_empty() {
                output.report(&json!({ "calls": calls }), |_| text::followed(&calls));
            }
        }
    }
    Ok(())
}

/// The last `limit` calls that match, oldest first, and the id from which to follow.
fn gather(client: &Client, mut wanted: ListTraffic) -> Result<(Vec<TrafficCall>, i64), ApiError> {
    let (limit, first) = (wanted.limit, client.call(&wanted)?);
    let TrafficPage { mut calls, mut next, newest } = first;
    while next.is_some() && calls.len() < limit {
        (wanted.before, wanted.limit) = (next, limit - calls.len());
        let page = client.call(&wanted)?;
        calls.extend(page.calls);
        next = page.next;
    }
    calls.truncate(limit);
    calls.reverse();
    Ok((calls, newest))
}

fn replay(context: &Context, id: i64, arguments: Option<String>) -> Result<ExitCode, ApiError> {
    let arguments = if arguments.as_deref() == Some("-") { Some(prompt::read_stdin()?) } else { arguments };
    let mut wanted = ReplayCall { id, arguments, confirmed: context.yes };
    loop {
        let replay = context.client.call(&wanted)?;
        match &replay {
            Replay::Sent { has_failed, answer, .. } => {
                context.output.report(&replay, |_| answer.text.clone());
                return Ok(ExitCode::from(u8::from(*has_failed)));
            }
            Replay::Unconfirmed { server, tool } => {
                let danger = format!("{tool:?} of {server:?} is not marked as read-only");
                // An id does not show which tool it is, so the command alone is no consent.
                if !io::stdin().is_terminal() {
                    return Err(ApiError::invalid(format!("the tool {danger}"))
                        .with_hint("add `--yes` to call it again"));
                }
                prompt::confirm(&format!("The tool {danger}. Call it again?"), false)?;
                wanted.confirmed = true;
            }
        }
    }
}

fn parse_outcome(name: &str) -> Result<TrafficOutcome, String> {
    serde_json::from_slice(Json::from(name).as_bytes())
        .map_err(|_| "it is ok, tool-error, protocol-error or disconnect".to_owned())
}
