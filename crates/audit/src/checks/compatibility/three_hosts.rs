use std::collections::BTreeSet;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "three-hosts",
    level: Practice,
    sources: &[Source::Seen],
    title: "It is used from three hosts or more, one of them text-only.",
    why: "Hosts differ in what they show, cut and refuse, and a server that has met one host fits \
          that one.",
    fix: "Try it from more hosts; `mcpdeck hosts sync` gives it to all of yours.",
    page: "https://modelcontextprotocol.io/extensions/client-matrix",
    judge: Some(judge),
    ..Check::BLANK
};

const ENOUGH: usize = 3;

fn judge(audit: &Audit, found: &mut Findings) {
    let Some(hosts) = audit.usage().map(|usage| &usage.hosts).filter(|hosts| !hosts.is_empty()) else {
        return;
    };
    let names: BTreeSet<&str> = hosts.iter().map(|host| host.name.as_str()).collect();
    let text_only = hosts.iter().find(|host| !host.extensions.iter().any(|id| id == extension::APPS));
    match (names.len(), text_only) {
        (..ENOUGH, _) => {
            found.breaks(Practice, About::Server, format!("It was used only from {}.", quoted(names)))
        }
        (_, None) => {
            found.breaks(Practice, About::Server, format!("All its hosts show Apps: {}.", quoted(names)))
        }
        (_, Some(host)) => found.holds(
            About::Server,
            format!("It was used from {}; `{}` shows no Apps.", quoted(names), host.name),
        ),
    }
}
