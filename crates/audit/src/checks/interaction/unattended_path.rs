use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "unattended-path",
    level: Practice,
    sources: &[Source::Call],
    title: "With no elicitation capability, the result explains what is missing.",
    why: "Agents in CI and in the background have nobody to ask.",
    fix: "Return `isError` with what needs confirming and how to give it, such as an argument.",
    page: "client/elicitation",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

const SHORTEST_EXPLANATION: usize = 20;

fn judge(audit: &Audit, found: &mut Findings) {
    let elicits =
        |trial: &&Trial| trial.first().questions().any(|question| question["method"] == method::ELICIT);
    for bare in audit.trials.iter().filter(elicits).filter_map(|trial| trial.bare.as_ref()) {
        let names_capability =
            bare.error().is_some_and(|error| error["data"]["requiredCapabilities"].is_object());
        let explains = bare.complete().is_some()
            && bare.questions().next().is_none()
            && bare.text().len() >= SHORTEST_EXPLANATION;
        found.expects(
            Practice,
            bare,
            explains || names_capability,
            "the call with no elicitation capability",
            "it should say what is missing",
        );
    }
}
