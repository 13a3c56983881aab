use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "metrics",
    level: Practice,
    sources: &[Source::Seen],
    title: "Latency, `isError` rate, protocol errors, `input_required` rate, disconnects, output size \
            and calls by client are collected for each tool.",
    why: "They show which tool fails, is slow or is never used. mcpdeck collects them for every call \
          that passes it.",
    fix: "Let every host reach the server through mcpdeck: `mcpdeck hosts import --sync`.",
    page: "server/tools#security-considerations",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    let Some(usage) = audit.usage() else { return };
    for host in &usage.bypassing_hosts {
        found.breaks(
            Practice,
            About::Server,
            format!("{host} runs a server of this name itself, and those calls are not measured."),
        );
    }
    if let calls @ 1.. = usage.tools.iter().map(|tool| tool.calls).sum::<u64>() {
        found.holds(
            About::Server,
            format!(
                "mcpdeck has the measures of {calls} calls of {} tools; see `mcpdeck metrics`.",
                usage.tools.len()
            ),
        );
    }
}
