use std::cmp::Reverse;

use bytesize::ByteSize;
use mcpdeck_api::*;

use super::Context;
use crate::output::table;

pub fn run(context: &Context) -> Result<(), ApiError> {
    // The first reading has no figure for the CPU.
    let second = context.client.stream(&WatchLoad {})?.nth(1);
    let mut load =
        second.ok_or_else(|| ApiError::failed("the daemon stopped before its second reading"))??;
    load.servers.sort_by_key(|server| Reverse(server.total.memory_bytes));
    context.output.report(&load, |load| {
        let servers = load.servers.iter().map(|server| {
            row(&server.server, &server.total, server.trees.len().to_string(), server.in_flight.to_string())
        });
        let daemon = row("(daemon)", &load.daemon, "-".to_owned(), "-".to_owned());
        let header = ["SERVER", "MEMORY", "CPU", "PROCESSES", "INSTANCES", "IN FLIGHT"];
        table(header, servers.chain([daemon])) + &load.servers.iter().filter_map(advice).collect::<String>()
    });
    Ok(())
}

fn row(name: &str, taken: &Consumption, instances: String, in_flight: String) -> [String; 6] {
    let cpu = taken.cpu_percent.map_or("-".to_owned(), |percent| format!("{percent:.1}%"));
    [
        name.to_owned(),
        ByteSize(taken.memory_bytes).to_string(),
        cpu,
        taken.processes.to_string(),
        instances,
        in_flight,
    ]
}

fn advice(server: &ServerLoad) -> Option<String> {
    let saving = ByteSize(server.shareable_bytes?);
    Some(format!("\n\n`isolation = \"shared\"` would let {} do with {saving} less.", server.server))
}
