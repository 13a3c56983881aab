use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "header-params",
    level: Must,
    sources: &[Source::Def],
    title: "`x-mcp-header` is valid and on primitive parameters only, and never on a sensitive one \
            (SHOULD).",
    why: "An HTTP host must drop a tool whose mark is invalid. Headers are seen and logged by every \
          proxy on the way.",
    fix: "Mark only plain string, integer or boolean properties, each with a header name of its own, \
          and no credential or personal data.",
    page: "server/tools#x-mcp-header",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

const PERSONAL: [&str; 5] = ["email", "phone", "ssn", "iban", "birthday"];

fn judge(audit: &Audit, found: &mut Findings) {
    found.not_applicable("No parameter has `x-mcp-header`.");
    for tool in &audit.offer.tools {
        match headers::params_of(&Json::of(&tool.0)) {
            Err(reason) => found.breaks(Must, tool, format!("Its {reason}.")),
            Ok(parameters) => {
                for parameter in parameters {
                    let name = parameter.path().join(".");
                    if is_sensitive(&name) {
                        found.breaks(
                            Should,
                            tool,
                            format!("`{name}` looks sensitive, and is sent as a header."),
                        );
                    } else {
                        found.holds(tool, format!("`{name}` is a primitive with a valid header name."));
                    }
                }
            }
        }
    }
}

/// Many a `key` is no secret, such as that of a shard.
fn is_sensitive(name: &str) -> bool {
    let words = words(name);
    let has = |word: &str| words.iter().any(|own| own == word);
    let is_other_key = has("key") && !["api", "access", "private", "secret"].into_iter().any(has);
    (mcpdeck_secrets::names_a_credential(&words.join("_")) && !is_other_key) || PERSONAL.into_iter().any(has)
}
