use mcpdeck_protocol::{Caller, Request};

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "declared-input",
    level: Must,
    sources: &[Source::Call, Source::Seen],
    title: "Only the kinds of input that the request declared are asked for.",
    why: "A host that cannot show a form, or has no model to sample, cannot answer, and the call is \
          lost.",
    fix: "Look at the client's capabilities before asking, and have a path for when they are missing.",
    page: "basic/patterns/mrtr#server-requirements-basic-workflow",
    alarm: Some((Must, "The server asks for a kind of input that the host did not declare.")),
    watch: Some(watch),
    judge: Some(judge),
    ..Check::BLANK
};

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    // A task's questions go by what the call that made it declared.
    if exchange.method() == method::GET_TASK {
        return;
    }
    let caller = Caller::declaring(&Json::of(&exchange.capabilities));
    for question in exchange.questions() {
        let method = text(&question["method"]);
        let request = Request::new(method, Json::of(&question["params"]).into());
        match input::check_declared(&request, &caller) {
            Ok(()) if input::is_known(&request) => {
                found.holds(exchange, format!("It asked by `{method}`, which was declared."))
            }
            Ok(()) => {}
            Err(_) => found.breaks(
                Must,
                exchange,
                format!("It asked by `{method}`, which the client had not declared in this form."),
            ),
        }
    }
}

fn judge(audit: &Audit, found: &mut Findings) {
    let tried: Vec<&Exchange> =
        audit.trials.iter().filter(|trial| trial.asked()).filter_map(|trial| trial.bare.as_ref()).collect();
    for bare in tried.iter().filter(|bare| bare.answer.is_some() && bare.questions().next().is_none()) {
        found.holds(*bare, "With no capability declared, it asked for nothing.");
    }
    let has_live_evidence = audit.usage().is_some_and(|usage| usage.seen.contains_key(CHECK.id));
    if tried.is_empty() && !has_live_evidence && !found.proofs.is_empty() {
        found.unseen(
            About::Server,
            "No tool that asks was run without capabilities; run with --call and a case that asks.",
        );
    }
}
