use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "mrtr-only",
    level: Must,
    sources: &[Source::Call, Source::Seen],
    title: "Input is asked for only by `input_required`, and only on `tools/call`, `prompts/get` and \
            `resources/read`.",
    why: "A modern host answers no request of a server, so a call that sends one hangs.",
    fix: "Return an `input_required` result with `inputRequests`, and go on when the host sends the \
          request again.",
    page: "basic/patterns/mrtr",
    needs: &[Need::Modern],
    migration: Some(migration),
    alarm: Some((Must, "The server asks for input in a way that modern hosts do not answer.")),
    watch: Some(watch),
    ..Check::BLANK
};

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    if !exchange.is_modern() {
        return;
    }
    let method = exchange.method();
    if let Some(request) = exchange.server_requests().next() {
        return found.breaks(
            Must,
            exchange,
            format!("It sent a request of its own, `{}`.", text(&request["method"])),
        );
    }
    match exchange.input_required() {
        Some(_) if !input::can_carry(method) => {
            found.breaks(Must, exchange, format!("It answered `{method}` with `input_required`."))
        }
        Some(result) if exchange.questions().next().is_none() && !result[input::STATE].is_string() => {
            found.breaks(
                Must,
                exchange,
                "Its `input_required` has neither `inputRequests` nor `requestState`.",
            );
        }
        Some(_) => found.holds(exchange, "It asked by `input_required`."),
        None if exchange.is_call() && exchange.succeeded() => {
            found.holds(exchange, "It finished the call with no request of its own.")
        }
        None => {}
    }
}

fn migration(audit: &Audit) -> Option<String> {
    let mut sent: Vec<&str> = audit
        .transcript
        .iter()
        .flat_map(Exchange::server_requests)
        .map(|request| text(&request["method"]))
        .collect();
    sent.sort_unstable();
    sent.dedup();
    let seen = if sent.is_empty() {
        "If it asks the host anything, do so".to_owned()
    } else {
        format!("It sent {}. Ask", quoted(sent))
    };
    Some(format!("{seen} by an `input_required` result; a server sends no requests any more."))
}
