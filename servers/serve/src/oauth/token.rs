//! Checks a JWT access token (RFC 9068). The grant that led to it makes no difference: a login, client
//! credentials and an ID-JAG all end in such a token. (`auth-extensions`)

use jsonwebtoken::Algorithm::{self, ES256, ES384, EdDSA, PS256, PS384, PS512, RS256, RS384, RS512};
use jsonwebtoken::Validation;
use jsonwebtoken::errors::ErrorKind;
use serde::Deserialize;

use super::keys::Keys;
use crate::Principal;

/// No HMAC, with which a published key would be enough to sign.
const ALGORITHMS: [Algorithm; 9] = [ES256, ES384, EdDSA, PS256, PS384, PS512, RS256, RS384, RS512];
/// An ID-JAG has the type `oauth-id-jag+jwt`. It is for the issuer's token endpoint, never for us.
const TYPES: [&str; 3] = ["at+jwt", "application/at+jwt", "JWT"];
const CLOCK_SKEW_SECONDS: u64 = 5;

pub(super) struct Grant {
    pub principal: Principal,
    pub scopes: Vec<String>,
}

pub(super) enum Rejection {
    /// The reason is fixed text, so nothing of a token is sent back.
    Invalid(&'static str),
    NoKeys,
}

#[derive(Deserialize)]
struct Claims {
    sub: Option<String>,
    client_id: Option<String>,
    scope: Option<ScopeList>,
    /// Some issuers' name for `scope`.
    scp: Option<ScopeList>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ScopeList {
    Spaced(String),
    Array(Vec<String>),
}

pub(super) async fn verify(token: &str, resource: &str, keys: &Keys) -> Result<Grant, Rejection> {
    use Rejection::Invalid;

    let header = jsonwebtoken::decode_header(token).map_err(|_| Invalid("The token is not a signed JWT."))?;
    if !ALGORITHMS.contains(&header.alg) {
        return Err(Invalid("The token's algorithm is not allowed."));
    }
    if header.typ.is_some_and(|given| !TYPES.iter().any(|kind| kind.eq_ignore_ascii_case(&given))) {
        return Err(Invalid("The token is not an access token."));
    }
    let key = keys.find(header.kid.as_deref()).await?;

    let issuer = keys.issuer.id();
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[issuer]);
    // A token that was made for another server is no good here. (`token-audience`)
    validation.set_audience(&[resource]);
    validation.set_required_spec_claims(&["iss", "aud", "exp"]);
    validation.validate_nbf = true;
    validation.leeway = CLOCK_SKEW_SECONDS;
    let verified = jsonwebtoken::decode::<Claims>(token, &key, &validation).map_err(|error| {
        Invalid(match error.kind() {
            ErrorKind::ExpiredSignature => "The token has expired.",
            ErrorKind::InvalidAudience => "The token is for another resource.",
            ErrorKind::InvalidIssuer => "The token is from another issuer.",
            _ => "The token's signature or claims are not valid.",
        })
    })?;

    let Claims { sub, client_id, scope, scp } = verified.claims;
    let principal = match (sub, client_id) {
        (Some(subject), _) if !subject.is_empty() => Principal::subject(issuer, &subject),
        (None, Some(client)) if !client.is_empty() => Principal::client(issuer, &client),
        _ => return Err(Invalid("The token names no subject.")),
    };
    let scopes = match scope.or(scp) {
        Some(ScopeList::Spaced(scopes)) => scopes.split(' ').map(str::to_owned).collect(),
        Some(ScopeList::Array(scopes)) => scopes,
        None => Vec::new(),
    };
    Ok(Grant { principal, scopes })
}
