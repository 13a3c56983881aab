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
    let calls = audit.transcript.iter().filter(|exchange| exchange.is_call()).count();
    found.else_holds(format!("It does not declare `logging`, and asked for neither roots nor sampling in {calls} calls that offered both."));
}

fn migration(audit: &Audit) -> Option<String> {
    let used = FEATURES.into_iter().filter(|feature| !deprecated::uses_of(*feature, audit).is_empty());
    used.map(|feature| format!("{} {}", feature.what, feature.replacement))
        .reduce(|steps, step| format!("{steps} {step}"))
}
