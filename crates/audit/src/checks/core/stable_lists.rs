use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "stable-lists",
    level: Should,
    sources: &[Source::Probe],
    title: "Lists have the same order on each request and after a restart, and their cursors end.",
    why: "The tool list is the start of the model's prompt. Each new order misses the prompt cache, \
          and a list with no end hangs the host.",
    fix: "Sort each list by name, leave out `nextCursor` on the last page, and answer a cursor that \
          you did not give out with -32602.",
    page: "server/utilities/pagination",
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

async fn probe(audit: &Audit, found: &mut Findings) {
    if audit.lists.is_empty() {
        return found.not_applicable("It declares no list.");
    }
    let elsewhere = if audit.is_http() { "on a second connection" } else { "in a second process" };
    for list in &audit.lists {
        let (method, pages) = (list.kind.method, list.pages.len());
        match list.end {
            End::Whole => {}
            End::Broken if pages == 1 => continue,
            End::Cut if list.kind == lists::RESOURCES => {
                found.remark(About::Server, format!("Only the first {pages} pages of `{method}` were read."));
                continue;
            }
            End::Broken => {
                found.expects(
                    Should,
                    list.last_page(),
                    false,
                    "its own cursor",
                    "it should give the next page",
                );
                continue;
            }
            End::Circling | End::Cut => {
                found.breaks(
                    Should,
                    list.last_page(),
                    format!("`{method}` does not end: page {pages} still has a `nextCursor`."),
                );
                continue;
            }
        }
        // The second list was read before any tool ran, which may well have changed the resources.
        let again = [audit.list_again(list.kind).await, audit.list_again(list.kind).await];
        let second = audit.second_lists.iter().find(|other| other.kind == list.kind && other.is_whole());
        if !is_same_order(&again[0], &again[1])
            || (audit.trials.is_empty() && !is_same_order(list, &again[0]))
        {
            found.breaks(
                Should,
                again[1].last_page(),
                format!("The order of `{method}` changed between two requests."),
            );
        } else if second.is_some_and(|second| !is_same_order(list, second)) {
            found.breaks(Should, list.last_page(), format!("`{method}` has another order {elsewhere}."));
        } else if second.is_some() && again.iter().all(List::is_whole) {
            found.holds(
                list.last_page(),
                format!(
                    "`{method}` has its {} in the same order again and {elsewhere}.",
                    counted(list.items.len(), "item")
                ),
            );
        } else {
            found.unseen(&audit.second.hello, format!("`{method}` could not be read again {elsewhere}."));
        }
        if pages > 1 {
            let probe =
                audit.ask(Ask::new(method, json!({ "cursor": "mcpdeck-audit-no-cursor" })).provoking()).await;
            let is_right = probe.error_code() == Some(code::INVALID_PARAMS);
            found.expects(
                Should,
                &probe,
                is_right,
                "a cursor that it never gave out",
                "it should answer -32602",
            );
        }
    }
}

/// Of the items that both have.
fn is_same_order(one: &List, other: &List) -> bool {
    let apart = one.difference(other);
    let [one, other] =
        [one, other].map(|list| list.keys().into_iter().filter(|key| apart.binary_search(key).is_err()));
    one.eq(other)
}
