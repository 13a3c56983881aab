use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "instructions",
    level: Practice,
    sources: &[Source::Def],
    title: "There are instructions, of under about 2,000 characters.",
    why: "Hosts put them into the system prompt, and some cut them at 2 KB. They are the one place \
          for what no single tool can say.",
    fix: "Write a few sentences: what the server is for, its limits, and how the tools combine.",
    page: "server/discover#discoverresult",
    judge: Some(judge),
    ..Check::BLANK
};

const SHORTEST: usize = 40;
const LONGEST: usize = 2048;

fn judge(audit: &Audit, found: &mut Findings) {
    let hello = &audit.session.hello;
    match audit.instructions().map(|text| text.chars().count()) {
        None => found.breaks(Practice, hello, "There are no `instructions`."),
        Some(length @ ..SHORTEST) => {
            found.breaks(
                Practice,
                hello,
                format!("The instructions have {length} characters, too few for purpose and limits."),
            );
        }
        Some(length @ ..=LONGEST) => {
            found.holds(hello, format!("The instructions have {length} characters."))
        }
        Some(length) => found.breaks(
            Practice,
            hello,
            format!("The instructions have {length} characters; some hosts keep only {LONGEST}."),
        ),
    }
}
