use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "output-size",
    level: Practice,
    sources: &[Source::Seen],
    title: "Results fit the hosts' limits; large ones are summarised or linked.",
    why: "A host cuts a long result wherever the limit falls, or refuses it, and what it keeps fills \
          the context.",
    fix: "Page the result, or return a summary and a `resource_link` to the whole.",
    page: "server/tools#resource-links",
    needs: &[Need::Tools],
    alarm: Some((Practice, "A tool's result is too large for some hosts.")),
    watch: Some(watch),
    ..Check::BLANK
};

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    let Some((host, limit)) = tightest_limit().filter(|_| exchange.is_call()) else { return };
    let length: usize = exchange.texts().map(|text| text.chars().count()).sum();
    // Sizes are left out of the message, so that a tool is named once however often it is called.
    if length > limit {
        found.breaks(
            Practice,
            exchange,
            format!("A result has more than {limit} characters of text, where {host} cuts it."),
        );
    } else if exchange.answer.is_none() && exchange.answer_bytes > 0 {
        found.breaks(Practice, exchange, "A result is larger than 1 MiB.");
    } else if exchange.succeeded() {
        found.holds(exchange, format!("Its text is within {limit} characters, the limit of {host}."));
    }
}

fn tightest_limit() -> Option<(&'static str, usize)> {
    let limits = known_hosts().iter().filter_map(|host| Some((host.title(), host.limits.output_characters?)));
    limits.min_by_key(|(_, limit)| *limit)
}
