use mcpdeck_protocol::deprecation::{self, Deprecation};

use crate::deprecated;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "deprecated-features",
    level: Practice,
    sources: &[Source::Def, Source::Seen],
    title: "It uses no roots, sampling or logging.",
    why: "All three may be removed in the first revision on or after 2027-07-28.",
    fix: "Take folders as arguments or configuration, call the model provider's API yourself, and log \
          to stderr.",
    page: "deprecated",
    migration: Some(migration),
    judge: Some(judge),
    ..Check::BLANK
};

const FEATURES: [Deprecation; 3] = [deprecation::ROOTS, deprecation::SAMPLING, deprecation::LOGGING];

fn judge(audit: &Audit, found: &mut Findings) {
    for feature in FEATURES {
        for (about, message) in deprecated::uses_of(feature, audit) {
            found.breaks(Practice, about, format!("{message} {}", feature.clock));
        }
    }
    let live: u64 = audit.usage().iter().flat_map(|usage| &usage.tools).map(|tool| tool.calls).sum();
    let calls = audit.trials.len() + live as usize;
    if calls == 0 && !audit.offer.tools.is_empty() {
        return found.unseen(
            About::Server,
            "It does not declare `logging`. Roots and sampling show only when tools run: use --call, with a case if no tool is read-only.",
        );
    }
    found.else_holds(format!(
        "It does not declare `logging`, and asked for neither roots nor sampling in {}.",
        counted(calls, "call")
    ));
}

fn migration(audit: &Audit) -> Option<String> {
    let used = FEATURES.into_iter().filter(|feature| !deprecated::uses_of(*feature, audit).is_empty());
    used.map(|feature| format!("{} {}", feature.what, feature.replacement))
        .reduce(|steps, step| format!("{steps} {step}"))
}
