use mcpdeck_hosts::Host;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "host-matrix",
    level: Practice,
    sources: &[Source::Def, Source::Seen],
    title: "It fits each host's own limits, and each of its hosts was seen within the last quarter.",
    why: "Hosts shorten long names, cut long descriptions and drop tools past their limit, mostly \
          without a word.",
    fix: "Shorten what is named, and try again the hosts that you have not seen for a quarter.",
    page: "https://modelcontextprotocol.io/extensions/client-matrix",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    let tools = &audit.offer.tools;
    // A host's prefix holds the name that its user chose, which is known for a managed server only.
    let server = if audit.usage().is_some() { audit.job.server.as_str() } else { "server" };
    let mut against = |about: About<'_>, what: &str, breaks: &dyn Fn(&Host) -> bool| {
        let hosts: Vec<&str> =
            known_hosts().iter().filter(|host| breaks(host)).map(|host| host.title()).collect();
        if !hosts.is_empty() {
            found.breaks(Practice, about, format!("{what} {}.", hosts.join(", ")));
        }
    };
    against(About::Server, &format!("{} tools are too many for", tools.len()), &|host| {
        host.max_tools.is_some_and(|most| tools.len() > most)
    });
    for tool in tools {
        let (name, length) = (tool.name(), tool.description().len());
        against(tool.into(), "With its prefix, the name is too long for", &|host| {
            host.limits
                .tool_name
                .is_some_and(|most| host.limits.tool_prefix.replace("NAME", server).len() + name.len() > most)
        });
        against(tool.into(), "The name has a character that is replaced or refused by", &|host| {
            let allowed = host.limits.tool_characters.as_ref();
            allowed.is_some_and(|allowed| {
                name.contains(|character: char| {
                    !character.is_ascii_alphanumeric() && !allowed.contains(character)
                })
            })
        });
        against(tool.into(), &format!("Its description of {length} bytes is cut by"), &|host| {
            host.limits.description_bytes.is_some_and(|most| length > most)
        });
    }
    let seen = audit.usage().map(|usage| usage.hosts.as_slice()).unwrap_or_default();
    for host in
        seen.iter().filter(|host| !seen.iter().any(|version| version.name == host.name && is_recent(version)))
    {
        found.breaks(
            Practice,
            About::Server,
            format!("`{}` has not come for more than a quarter.", host.name),
        );
    }
    found.else_holds(format!(
        "The count, names and descriptions of its {} tools fit the known limits of every host.",
        tools.len()
    ));
}
