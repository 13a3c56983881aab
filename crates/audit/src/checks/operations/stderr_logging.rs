use mcpdeck_protocol::deprecation;

use crate::deprecated;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "stderr-logging",
    level: Practice,
    sources: &[Source::Def, Source::Seen],
    title: "Logs go to stderr or OpenTelemetry, not through `notifications/message`.",
    why: "Logging through the protocol is deprecated, and most hosts show it to nobody.",
    fix: "Write logs to stderr or export them, and drop the `logging` capability.",
    page: "server/utilities/logging",
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    for (about, message) in deprecated::uses_of(deprecation::LOGGING, audit) {
        found.breaks(Practice, about, message);
    }
    found.else_holds("It does not declare `logging`, and sent no `notifications/message`.");
}
