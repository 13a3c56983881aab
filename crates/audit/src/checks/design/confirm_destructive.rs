use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "confirm-destructive",
    level: Practice,
    sources: &[Source::Call, Source::Ask],
    title: "Costly or final actions ask, instead of taking a default.",
    why: "A host's approval shows arguments, not consequences, and many users have switched it off.",
    fix: "Ask by `input_required`, naming what will be lost. With nobody to ask, refuse unless an \
          argument confirms.",
    page: "client/elicitation",
    question: Weight::Decides.asking(
        Practice,
        "Does every costly or final action ask first, and refuse when nobody can be asked?",
    ),
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    if audit.offer.tools.iter().all(Tool::is_read_only) {
        return found.not_applicable("Every tool is read-only.");
    }
    let is_final = |tool: &Tool| match tool.deed() {
        Some(Deed::Erase) => tool.hint("destructiveHint") != Some(false),
        Some(Deed::Commit) => !tool.is_read_only(),
        _ => false,
    };
    for trial in audit.trials.iter().filter(|trial| is_final(&trial.tool)) {
        let is_confirmed =
            members(&trial.arguments).iter().any(|(key, _)| key.to_lowercase().contains("confirm"));
        if let Some(bare) =
            trial.bare.as_ref().filter(|bare| trial.asked() && bare.succeeded() && !is_confirmed)
        {
            found.breaks(Practice, bare, "With nobody to ask, it answered as if it had gone ahead.");
        } else if trial.asked() {
            found.holds(trial.first(), "It asked before it acted.");
        } else if trial.succeeded() && !is_confirmed {
            found.breaks(
                Practice,
                trial.first(),
                "It acted without asking, though the host could have shown a form.",
            );
        }
    }
}
