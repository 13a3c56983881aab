//! The server as an OAuth resource server. It checks tokens; the issuer logs users in and grants them.
//!
//! A token goes no further than this module, and no call needs another service's. (`token-exchange`)

mod issuer;
mod keys;
mod scopes;
mod token;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use serde_json::json;

pub(crate) use self::issuer::Issuer;
use self::keys::Keys;
pub(crate) use self::scopes::Need;
pub use self::scopes::Scopes;
use self::token::Rejection;
use crate::Principal;
use crate::http::{Address, PATH};

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

pub(crate) struct ResourceServer {
    keys: Keys,
    scopes: Scopes,
}

impl ResourceServer {
    pub fn new(issuer: Issuer, scopes: Scopes) -> anyhow::Result<Self> {
        Ok(Self { keys: Keys::new(issuer)?, scopes })
    }

    /// RFC 9728, at both places where hosts look. (`resource-metadata`)
    pub fn metadata_routes(self: Arc<Self>) -> Router {
        let document = get(move |Extension(address): Extension<Address>| async move {
            let metadata = json!({
                "resource": resource(&address),
                "authorization_servers": [self.keys.issuer.id()],
                "scopes_supported": self.scopes.all(),
                "bearer_methods_supported": ["header"],
            });
            ([("content-type", "application/json")], metadata.to_string())
        });
        Router::new()
            .route(&format!("{METADATA_PATH}{PATH}"), document.clone())
            .route(METADATA_PATH, document)
    }

    pub async fn admit(
        &self,
        token: Option<&str>,
        address: &Address,
        need: Need,
    ) -> Result<Principal, Response> {
        // It names all that this request needs, so one step up is enough. (`scopes`)
        let challenge = |status: StatusCode, error: Option<&str>, why: &str| {
            let (scope, origin) = (self.scopes.required_for(need), &address.0);
            let mut header =
                format!(r#"Bearer resource_metadata="{origin}{METADATA_PATH}{PATH}", scope="{scope}""#);
            if let Some(error) = error {
                header += &format!(r#", error="{error}", error_description="{why}""#);
            }
            (status, [(WWW_AUTHENTICATE, header)], why.to_owned()).into_response()
        };
        let Some(token) = token else {
            return Err(challenge(StatusCode::UNAUTHORIZED, None, "An access token is needed."));
        };
        match token::verify(token, &resource(address), &self.keys).await {
            Ok(grant) if self.scopes.allow(need, &grant.scopes) => Ok(grant.principal),
            Ok(_) => Err(challenge(
                StatusCode::FORBIDDEN,
                Some("insufficient_scope"),
                "The token lacks the scope for this request.",
            )),
            Err(Rejection::Invalid(why)) => {
                Err(challenge(StatusCode::UNAUTHORIZED, Some("invalid_token"), why))
            }
            // A 401 would send the user through a login that cannot help.
            Err(Rejection::NoKeys) => {
                let why = "The issuer's keys cannot be fetched. Try again later.";
                Err((StatusCode::SERVICE_UNAVAILABLE, why).into_response())
            }
        }
    }
}

fn resource(address: &Address) -> String {
    format!("{}{PATH}", address.0)
}
