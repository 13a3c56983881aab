use crate::audit::list_on;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "same-lists",
    level: Must,
    sources: &[Source::Probe],
    title: "Lists do not vary by connection, or as a side effect of its requests. By authorization \
            they may.",
    why: "Hosts and gateways cache one list for all their connections.",
    fix: "Offer the same tools and prompts on every connection. Replace a tool that unlocks others \
          with an argument or a handle.",
    page: "server/tools#capabilities",
    migration: Some(migration),
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

async fn probe(audit: &Audit, found: &mut Findings) {
    if audit.lists.is_empty() {
        return found.not_applicable("It declares no list.");
    }
    let Some(second) = audit.second_connection() else {
        return found.unseen(
            &audit.second.hello,
            format!("On a second connection it {}.", audit.second.hello.outcome()),
        );
    };
    for kind in audit.lists.iter().filter(|list| list.is_whole()).map(|list| list.kind) {
        let read_both = async || (audit.list_again(kind).await, list_on(&audit.session, second, kind).await);
        let (mut one, mut other) = read_both().await;
        // A list may change over time, so a difference counts when it is still there on a second look.
        if !one.difference(&other).is_empty() {
            (one, other) = read_both().await;
        }
        let (method, apart) = (kind.method, one.difference(&other));
        if !one.is_whole() || !other.is_whole() {
            found.unseen(other.last_page(), format!("`{method}` could not be read on both connections."));
        } else if apart.is_empty() {
            found.holds(
                other.last_page(),
                format!("`{method}` has the same {} on two connections.", counted(one.items.len(), "item")),
            );
        } else {
            let level = match audit.is_modern() {
                false => Practice,
                // Each process may have been given data of its own.
                true if kind == lists::RESOURCES && !audit.is_http() => Should,
                true => Must,
            };
            let cause = if audit.is_modern() { "" } else { ", the second of which declared no capabilities" };
            found.breaks(
                level,
                other.last_page(),
                format!("`{method}` differs in {} between two connections{cause}.", quoted(apart)),
            );
        }
    }
}

fn migration(audit: &Audit) -> Option<String> {
    let is_whole = |(one, other): &(&List, &List)| one.is_whole() && other.is_whole();
    let (list, _) = audit
        .lists
        .iter()
        .zip(&audit.second_lists)
        .filter(is_whole)
        .find(|(one, other)| !one.difference(other).is_empty())?;
    Some(format!(
        "`{}` depends on the connection. Offer the same list to all, and answer -32021 where a capability is missing.",
        list.kind.method
    ))
}
