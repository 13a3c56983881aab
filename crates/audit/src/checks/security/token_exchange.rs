use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "token-exchange",
    level: Practice,
    sources: &[Source::Ask],
    title: "Downstream calls use on-behalf-of or token exchange.",
    why: "With one service account for all, the downstream system cannot tell users apart or hold \
          each to their own rights.",
    fix: "Exchange the caller's token for one of the downstream service (RFC 8693).",
    page: "basic/authorization/security-considerations",
    question: Weight::Decides.asking(
        Practice,
        "Does each downstream call use a token that was exchanged for its user, or are there no such \
         calls?",
    ),
    needs: &[Need::OAuth],
    ..Check::BLANK
};
