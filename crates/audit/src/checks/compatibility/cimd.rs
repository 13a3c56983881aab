use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "cimd",
    level: Practice,
    sources: &[Source::Probe],
    title: "The authorization server takes Client ID Metadata Documents, not only Dynamic Client \
            Registration, and returns `iss`.",
    why: "Dynamic registration is deprecated. Without `iss`, a host cannot tell which of its \
          authorization servers has answered (RFC 9207).",
    fix: "Turn both on at the authorization server, and say so in its metadata.",
    page: "basic/authorization/client-registration",
    needs: &[Need::OAuth, Need::NoAnswer],
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    let Some((_, issuer)) = issuer_of(audit, found) else { return };
    for flag in ["client_id_metadata_document_supported", "authorization_response_iss_parameter_supported"] {
        match issuer[flag] == true {
            true => found.holds(text(&issuer["issuer"]), format!("Its metadata has `{flag}`.")),
            false => found.breaks(Practice, text(&issuer["issuer"]), format!("Its metadata lacks `{flag}`.")),
        }
    }
}
