use mcpdeck_api::HostSeen;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "both-eras",
    level: Practice,
    sources: &[Source::Probe, Source::Seen],
    title: "It serves both eras, until the traffic shows one unused.",
    why: "A modern-only host cannot use a legacy server, and a legacy host cannot use a modern-only \
          one.",
    fix: "Answer both `server/discover` and `initialize`. `mcpdeck support` says when one era can go.",
    page: "basic/versioning#backward-compatibility-with-initialization-based-versions",
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    let Some(handshake) = &audit.handshake else {
        let discover = audit
            .transcript
            .iter()
            .find(|exchange| exchange.method() == method::DISCOVER)
            .unwrap_or(&audit.session.hello);
        let revision = audit.session.revision().unwrap_or_default();
        return found.breaks(
            Practice,
            discover,
            format!("It speaks {revision} and no modern revision; see the migration list."),
        );
    };
    let hosts = audit.usage().map(|usage| usage.hosts.as_slice()).unwrap_or_default();
    let is_legacy = |host: &&HostSeen| Revision::parse(&host.revision) != Some(Revision::MODERN);
    let legacy: Vec<&str> = hosts
        .iter()
        .filter(is_legacy)
        .filter(|host| is_recent(host))
        .map(|host| host.name.as_str())
        .collect();
    if handshake.result().is_some() {
        found.holds(handshake, "It answers both `server/discover` and `initialize`.");
    } else if handshake.error().is_none() && handshake.status().is_none() {
        found.unseen(handshake, format!("A second process, sent `initialize`, {}.", handshake.outcome()));
    } else if !hosts.is_empty() && legacy.is_empty() {
        found.holds(handshake, "It refuses `initialize`, and no legacy host has come in the last quarter.");
    } else {
        let users =
            if legacy.is_empty() { String::new() } else { format!(", which {} still sends", quoted(legacy)) };
        found.expects(
            Practice,
            handshake,
            false,
            &format!("`initialize`{users}"),
            "legacy hosts cannot use it",
        );
    }
}
