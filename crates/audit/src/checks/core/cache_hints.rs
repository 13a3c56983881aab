use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "cache-hints",
    level: Must,
    sources: &[Source::Probe, Source::Seen],
    title: "Discover, the four lists and `resources/read` carry `ttlMs` and `cacheScope`; \
            `input_required` carries neither (SHOULD).",
    why: "Hosts and gateways cache by them. A `public` result is served to other users.",
    fix: "Set `ttlMs` to 0 or more, and `cacheScope` to `public`, or to `private` if the result \
          depends on who asks.",
    page: "server/utilities/caching",
    needs: &[Need::Modern],
    migration: Some(migration),
    alarm: Some((Should, "A result has missing or wrong cache hints.")),
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    watch: Some(watch),
    judge: Some(judge),
    ..Check::BLANK
};

const SAMPLED_RESOURCES: usize = 3;

async fn probe(audit: &Audit, found: &mut Findings) {
    // The answers are judged with all the others.
    for resource in audit.items(lists::RESOURCES).iter().take(SAMPLED_RESOURCES) {
        audit.ask(Ask::read(text(&resource["uri"]))).await;
    }
    let Some(token) = &audit.job.plan.tokens.other_user else { return };
    for kind in audit.lists.iter().map(|list| list.kind) {
        let own = audit.list_again(kind).await;
        let other = List::read(kind, async |ask| audit.ask(ask.token(token)).await).await;
        if own.is_whole()
            && other.is_whole()
            && own.items != other.items
            && scope_of(&own.pages[0]) == "public"
        {
            found.breaks(
                Should,
                &own.pages[0],
                format!("`{}` is `public`, but another user gets another list.", kind.method),
            );
        }
    }
}

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    let Some(result) = exchange.result().filter(|_| exchange.is_modern()) else { return };
    let method = exchange.method();
    if exchange.input_required().is_some()
        && (result.get("ttlMs").is_some() || result.get("cacheScope").is_some())
    {
        return found.breaks(Should, exchange, "A result of type `input_required` carries cache hints.");
    }
    let is_list = lists::ALL.iter().any(|kind| kind.method == method);
    // What follows a round of input must not be cached at all.
    let is_retry = [input::RESPONSES, input::STATE].iter().any(|key| exchange.params().get(key).is_some());
    if exchange.complete().is_none()
        || is_retry
        || !(is_list || [method::DISCOVER, method::READ_RESOURCE].contains(&method))
    {
        return;
    }
    let (lifetime, scope) = (&result["ttlMs"], scope_of(exchange));
    if !lifetime.as_f64().is_some_and(|lifetime| lifetime >= 0.0) {
        found.breaks(Must, exchange, format!("The result of `{method}` has no `ttlMs` of 0 or more."));
    } else if scope != "public" && scope != "private" {
        found.breaks(
            Must,
            exchange,
            format!("The `cacheScope` of `{method}` is neither `public` nor `private`."),
        );
    } else {
        found.holds(exchange, format!("`{method}` is {scope} for {lifetime} ms."));
    }
}

fn judge(audit: &Audit, found: &mut Findings) {
    for list in &audit.lists {
        if let Some(page) = list
            .pages
            .iter()
            .find(|page| page.result().is_some() && scope_of(page) != scope_of(&list.pages[0]))
        {
            found.breaks(
                Must,
                page,
                format!("The pages of `{}` differ in their `cacheScope`.", list.kind.method),
            );
        }
    }
}

fn scope_of(exchange: &Exchange) -> &str {
    exchange.result().map_or("", |result| text(&result["cacheScope"]))
}

fn migration(_: &Audit) -> Option<String> {
    let step = "Add `ttlMs` and `cacheScope` to the lists and to `resources/read`.";
    Some(step.to_owned())
}
