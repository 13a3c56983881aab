use crate::job::{Target, flagged_arguments};

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "stdio-clean",
    level: Must,
    sources: &[Source::Probe, Source::Seen],
    title: "Stdout has protocol messages only. Credentials come from the environment, not from \
            arguments (SHOULD).",
    why: "Many hosts drop the connection at the first line that is not JSON-RPC. Arguments show in \
          `ps` for every user of the machine.",
    fix: "Write banners and logs to stderr, those of your libraries too, and read credentials from \
          environment variables.",
    page: "basic/transports/stdio",
    needs: &[Need::Stdio, Need::NoAnswer],
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    let tallies: Vec<_> = audit.session.connections().iter().map(|connection| connection.tally()).collect();
    for line in tallies.iter().flat_map(|tally| &tally.stray) {
        found.breaks(
            Must,
            About::Server,
            format!("It wrote a line to stdout that is no JSON-RPC message: {line}"),
        );
    }
    for evidence in audit.warned("stdio-clean") {
        found.breaks(Must, About::Server, format!("In live traffic: {evidence}"));
    }
    if let Target::Stdio(launch) = &audit.job.target {
        let holds_one = |(flag, argument): &(&str, &str)| {
            !mcpdeck_hosts::credential_spans(flag, argument).is_empty()
                || audit.job.secrets.iter().any(|secret| argument.contains(secret))
        };
        if let Some(place) = flagged_arguments(&launch.args).position(|argument| holds_one(&argument)) {
            found.breaks(
                Should,
                About::Server,
                format!("Argument {} of its command line holds a credential.", place + 1),
            );
        }
    }
    if let messages @ 1.. = tallies.iter().map(|tally| tally.messages).sum::<usize>() {
        found.else_holds(format!(
            "All {messages} lines on stdout were JSON-RPC messages, and no argument looks like a credential."
        ));
    }
}
