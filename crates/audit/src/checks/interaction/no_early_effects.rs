use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "no-early-effects",
    level: Practice,
    sources: &[Source::Ask],
    title: "Nothing changes before the last round of input.",
    why: "The host sends the whole request again for each round, and may never send the last one.",
    fix: "Ask everything first and act last.",
    page: "basic/patterns/mrtr",
    question: Weight::Decides
        .asking(Practice, "Does every tool that asks for input change nothing until its last round?"),
    needs: &[Need::Tools],
    ..Check::BLANK
};
