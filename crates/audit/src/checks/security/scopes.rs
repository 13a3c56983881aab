use crate::guard::challenge_parameter;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "scopes",
    level: Must,
    sources: &[Source::Probe, Source::Ask],
    title: "Scope hierarchies are respected. There are few `scopes_supported`, and one complete \
            step-up challenge (SHOULD).",
    why: "Hosts ask for every supported scope at the first login, and send the user back to the \
          browser for each challenge.",
    fix: "Let a broad scope imply the narrow ones, list only the basic scopes, and name all that a \
          call needs in one 403.",
    page: "basic/authorization/index#scope-selection-strategy",
    question: Weight::Completes.asking(
        Must,
        "Does a broader scope imply the narrower ones, and does one challenge name all that a call \
         needs?",
    ),
    needs: &[Need::OAuth, Need::NoAnswer],
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

const FEW: usize = 10;

async fn probe(audit: &Audit, found: &mut Findings) {
    let Some(resource) = audit.guard.as_ref().and_then(|guard| guard.resource.as_ref().ok()) else {
        return found
            .unseen(About::Server, "There is no Protected Resource Metadata to read the scopes from.");
    };
    let supported: Vec<&str> = items(&resource["scopes_supported"]).iter().map(text).collect();
    if supported.len() > FEW {
        found.breaks(Should, About::Server, format!("It lists {} `scopes_supported`.", supported.len()));
    } else if let Some(scope) =
        supported.iter().find(|scope| ["offline_access", "*", "all", "full-access"].contains(scope))
    {
        found.breaks(Should, About::Server, format!("`scopes_supported` has `{scope}`."));
    } else {
        found.holds(About::Server, format!("`scopes_supported` is {supported:?}."));
    }
    let tokens = &audit.job.plan.tokens;
    let worked = |reads: bool| {
        audit.trials.iter().find(|trial| trial.first().succeeded() && trial.tool.is_read_only() == reads)
    };
    if let Some(broad) = &tokens.broad {
        let probe = audit
            .ask(worked(true).map_or_else(|| audit.plain_ask(), |trial| trial.ask.clone()).token(broad))
            .await;
        match probe.status() {
            Some(403) => {
                found.breaks(Must, &probe, "A token with the broadest scope was not enough to read.")
            }
            _ => found.expects(
                Should,
                &probe,
                probe.result().is_some(),
                "a read with the broadest scope alone",
                "it should answer",
            ),
        }
    }
    if let Some((narrow, trial)) = tokens.narrow.as_ref().zip(worked(false)) {
        let probe = audit.ask(trial.ask.clone().token(narrow).provoking()).await;
        let has = |name| challenge_parameter(&probe, name);
        match probe.status() {
            Some(403) if has("error").as_deref() != Some("insufficient_scope") || has("scope").is_none() => {
                found.breaks(
                    Should,
                    &probe,
                    "Its 403 is no challenge with `insufficient_scope` and the `scope` to ask for.",
                );
            }
            status => found.expects(
                Should,
                &probe,
                status == Some(403),
                "a write with too few scopes",
                "it should answer 403 with a challenge",
            ),
        }
    }
}
