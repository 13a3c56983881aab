use url::Url;

use crate::guard::challenge_parameter;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "resource-metadata",
    level: Must,
    sources: &[Source::Probe],
    title: "With OAuth, there is Protected Resource Metadata. A 401 or 403 names the scope (SHOULD).",
    why: "It is the only way for a host to find the authorization server, and so to log in.",
    fix: "Serve RFC 9728 metadata with `resource` and `authorization_servers`, and name it and the \
          `scope` in `WWW-Authenticate`.",
    page: "basic/authorization/authorization-server-discovery",
    needs: &[Need::OAuth, Need::NoAnswer],
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    let (Some(guard), Some(url)) = (&audit.guard, audit.session.dialer.url()) else { return };
    let resource = match &guard.resource {
        Ok(resource) => resource,
        // Revision 2025-03-26 had OAuth without it.
        Err(cause) if guard.uses_oauth => {
            let is_old = audit.is_before("2025-06-18");
            return found.breaks(
                if is_old { Should } else { Must },
                &guard.knock,
                format!("It uses OAuth, but its metadata cannot be read: {cause}."),
            );
        }
        Err(_) if guard.is_closed() => {
            let message = "It wants credentials, and has no metadata by which a host could log in. If it takes a static token, give that with --header.";
            return found.breaks(Should, &guard.knock, message);
        }
        Err(_) => {
            return found.unseen(
                &guard.knock,
                format!("Sent a request with no token, it {}.", guard.knock.outcome()),
            );
        }
    };
    let named = Url::parse(text(&resource["resource"])).ok();
    let covers = |named: &Url| {
        named.origin() == url.origin() && url.path().starts_with(named.path().trim_end_matches('/'))
    };
    if named.is_none() || items(&resource["authorization_servers"]).is_empty() {
        found.breaks(
            Must,
            About::Server,
            format!("The metadata lacks `resource` or `authorization_servers`: {resource}"),
        );
    } else if !named.as_ref().is_some_and(covers) {
        // The audit may have reached it past the proxy whose address this is.
        found.breaks(
            Should,
            About::Server,
            format!(
                "The metadata is for {}, so a host that uses this address will refuse it.",
                resource["resource"]
            ),
        );
    }
    let is_challenge = |exchange: &&Exchange| {
        exchange.status() == Some(403) && exchange.header("www-authenticate").is_some()
    };
    let first_refusal = Some(&guard.knock).filter(|knock| knock.status() == Some(401));
    for refusal in first_refusal.into_iter().chain(audit.transcript.iter().find(is_challenge)) {
        match challenge_parameter(refusal, "scope") {
            Some(scope) => found.holds(refusal, format!("Its challenge names the scope `{scope}`.")),
            None => found.breaks(
                Should,
                refusal,
                format!("Its HTTP {} names no `scope`.", refusal.status().unwrap_or_default()),
            ),
        }
    }
    found.holds(About::Server, format!("Its metadata is {resource}"));
}
