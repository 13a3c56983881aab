use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "server-info",
    level: Should,
    sources: &[Source::Probe],
    title: "Each result's `_meta` has `serverInfo`.",
    why: "With no handshake, it is the only way for a host's log to say which server, in which \
          version, gave an answer.",
    fix: "Add `io.modelcontextprotocol/serverInfo`, with `name` and `version`, to the `_meta` of \
          every result.",
    page: "basic/index#meta",
    question: Weight::Adds.asking(Practice, "Is each request's `clientInfo` logged?"),
    needs: &[Need::Modern],
    migration: Some(migration),
    watch: Some(watch),
    ..Check::BLANK
};

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    let Some(result) = exchange.result().filter(|_| exchange.is_modern()) else { return };
    let (info, method) = (&result["_meta"][meta::SERVER_INFO], exchange.method());
    if info["name"].is_string() && info["version"].is_string() {
        found.holds(
            exchange,
            format!("The result of `{method}` names {} {}.", text(&info["name"]), text(&info["version"])),
        );
    } else if !found.has_said(method) {
        found.breaks(
            Should,
            exchange,
            format!("The result of `{method}` has no `serverInfo` with a name and a version."),
        );
    }
}

fn migration(_: &Audit) -> Option<String> {
    let step = "Put `serverInfo` into the `_meta` of every result.";
    Some(step.to_owned())
}
