use std::cmp::Reverse;

use mcpdeck_api::*;
use serde::Serialize;

use super::Context;
use crate::output::table;

#[derive(Serialize)]
struct Report {
    tokenizer: &'static str,
    servers: Vec<ServerTokens>,
    hosts: Vec<HostTokens>,
}

pub fn run(context: &Context, name: Option<String>) -> Result<(), ApiError> {
    let servers =
        context.client.call(&GetServerTokens { server: name.clone(), start: name.is_some() })?.servers;
    let mut hosts = context.client.call(&GetHostTokens { scope: super::hosts::scope(None, None) })?.hosts;
    if let Some(name) = &name {
        hosts.retain(|host| host.servers.iter().any(|share| share.server == *name));
    }
    context.output.report(&Report { tokenizer: TOKENIZER, servers, hosts }, |report| {
        let mut parts =
            vec![format!("Tokens on each turn, by {TOKENIZER}. Other tokenizers count differently.")];
        parts.push(table(
            ["SERVER", "TOKENS", "TOOLS", "LARGEST TOOL"],
            report.servers.iter().map(server_row),
        ));
        if name.is_some() {
            parts.extend(report.servers.iter().filter_map(|server| server.cost.as_ref()).map(tool_table));
        } else if report.servers.iter().any(|server| server.cost.is_none()) {
            parts.push("A server is counted once it has run; `mcpdeck tokens NAME` starts it.".to_owned());
        }
        if !report.hosts.is_empty() {
            parts.push(table(["HOST", "TOKENS", "KNOWN FROM", "SERVERS"], report.hosts.iter().map(host_row)));
        }
        parts.join("\n\n")
    });
    Ok(())
}

pub fn unused(context: &Context, server: Option<String>) -> Result<(), ApiError> {
    context.output.report(&context.client.call(&GetUnusedTools { server })?, |Unused { days, servers }| {
        if servers.is_empty() {
            return format!("No counted tool went without a call in the last {days} days.");
        }
        let rows = servers.iter().flat_map(|UnusedTools { server, tools, .. }| {
            tools.iter().map(|tool| [server.clone(), tool.name.clone(), tool.tokens.to_string()])
        });
        format!("Not called in the last {days} days:\n\n{}", table(["SERVER", "TOOL", "TOKENS"], rows))
    });
    Ok(())
}

fn server_row(ServerTokens { server, cost }: &ServerTokens) -> [String; 4] {
    let Some(cost) = cost else { return [server, "-", "-", "-"].map(str::to_owned) };
    let largest = cost.tools.iter().max_by_key(|tool| tool.tokens);
    let largest = largest.map_or("-".to_owned(), |tool| format!("{} ({})", tool.name, tool.tokens));
    [server.clone(), cost.total.to_string(), cost.tools.len().to_string(), largest]
}

fn tool_table(cost: &TokenCost) -> String {
    let mut parts: Vec<(&str, usize)> =
        cost.tools.iter().map(|tool| (tool.name.as_str(), tool.tokens)).collect();
    parts.extend((cost.instructions > 0).then_some(("(instructions)", cost.instructions)));
    parts.sort_by_key(|(_, tokens)| Reverse(*tokens));
    table(["TOOL", "TOKENS"], parts.into_iter().map(|(name, tokens)| [name.to_owned(), tokens.to_string()]))
}

fn host_row(host: &HostTokens) -> [String; 4] {
    let share = |share: &TokenShare| {
        let tokens = share.tokens.map_or("not counted".to_owned(), |tokens| tokens.to_string());
        let place = share.project.as_ref().map(|project| format!(", only in {}", project.display()));
        format!("{} ({tokens}{})", share.server, place.unwrap_or_default())
    };
    let is_whole = host.servers.iter().all(|share| share.tokens.is_some() && share.project.is_none());
    [
        host.host.clone(),
        format!("{}{}", host.total, if is_whole { "" } else { "+" }),
        if host.from_traffic { "traffic" } else { "config" }.to_owned(),
        host.servers.iter().map(share).collect::<Vec<_>>().join(", "),
    ]
}
