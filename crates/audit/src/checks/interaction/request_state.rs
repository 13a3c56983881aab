use crate::trial::Forgery;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "request-state",
    level: Must,
    sources: &[Source::Call],
    title: "Where `requestState` steers logic, an altered one is refused. It is bound to request, \
            principal and an expiry (SHOULD).",
    why: "The state passes through the client, which can change it, or show it with another request \
          and so skip a confirmation.",
    fix: "Seal the state with an HMAC or AEAD that covers the principal, a digest of the request and \
          an expiry.",
    page: "basic/patterns/mrtr#server-requirements-basic-workflow",
    needs: &[Need::Modern, Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    for trial in &audit.trials {
        for (forgery, retry) in &trial.forgeries {
            let (level, sent) = match forgery {
                // State that is opaque, and whose change changes nothing, may steer nothing.
                Forgery::Altered { holds_data: false } if retry.text() == trial.last().text() => {
                    (Should, "an altered `requestState`")
                }
                // Whether it steers anything is not seen, and a tool that only reads may have nothing to lose.
                Forgery::Altered { .. } if trial.tool.is_read_only() => (Should, "an altered `requestState`"),
                Forgery::Altered { .. } => (Must, "an altered `requestState`"),
                Forgery::OfOtherRequest => (Should, "the `requestState` of another request"),
                Forgery::OfOtherUser => (Should, "the `requestState` of another user"),
            };
            let is_refused = retry.answer.is_some() && !retry.succeeded() && retry.new_task().is_none();
            // A refusal says nothing if the true state does not work either.
            if !is_refused || trial.succeeded() {
                found.expects(level, retry, is_refused, sent, "it is to refuse that");
            }
        }
    }
    let declined = audit.trials.iter().find(|trial| {
        trial.forgeries.is_empty()
            && trial.first().input_required().is_some_and(|asking| asking.get(input::STATE).is_some())
    });
    if let Some(trial) = declined {
        found.remark(
            &trial.tool,
            "Its state was not tried, because the case has no `answer` and was declined.",
        );
    }
    if !found.proofs.is_empty() {
        found.remark(About::Server, "The expiry was not waited for.");
    }
}
