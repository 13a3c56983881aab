use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "discover",
    level: Must,
    sources: &[Source::Probe],
    title: "`server/discover` gives `supportedVersions`, `capabilities`, `ttlMs` and `cacheScope`.",
    why: "It is how a modern host learns, in one request, which revisions a server speaks and what it \
          offers.",
    fix: "Answer `server/discover` with all four fields. A current SDK does this for you.",
    page: "server/discover",
    needs: &[Need::Modern],
    migration: Some(migration),
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    let hello = &audit.session.hello;
    let Some(result) = hello.result() else {
        return found.expects(Must, hello, false, "`server/discover`", "every modern server must answer it");
    };
    let fields = [
        ("supportedVersions", !items(&result["supportedVersions"]).is_empty()),
        ("capabilities", result["capabilities"].is_object()),
        ("ttlMs", result["ttlMs"].is_number()),
        ("cacheScope", result["cacheScope"].is_string()),
    ];
    for (field, _) in fields.iter().filter(|(_, is_there)| !is_there) {
        found.breaks(Must, hello, format!("The result has no usable `{field}`."));
    }
    found.holds(hello, format!("It has all four fields, and supports {}.", result["supportedVersions"]));
}

fn migration(_: &Audit) -> Option<String> {
    let step = "Move to an SDK that speaks 2026-07-28, and answer `server/discover` with what \
                `initialize` says today. Keep `initialize` for legacy hosts.";
    Some(step.to_owned())
}
