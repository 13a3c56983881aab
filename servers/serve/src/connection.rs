//! What a handler knows of its caller. Nothing here comes from a message, so neither an argument nor
//! `baggage` can choose whose data a call sees. (`baggage`)

use rmcp::model::{ExtensionCapabilities, JsonObject};
use tokio_util::sync::CancellationToken;

/// The grants that these name end in an ordinary access token, so a resource server only declares them.
/// (`auth-extensions`)
const OAUTH_EXTENSIONS: [&str; 2] = [
    "io.modelcontextprotocol/enterprise-managed-authorization",
    "io.modelcontextprotocol/oauth-client-credentials",
];

/// One stdio host, one legacy HTTP session, or one modern HTTP request.
#[derive(Clone)]
pub struct Connection {
    pub principal: Principal,
    /// Cancelled when the server is about to end, so that open streams can close in good order.
    pub closing: CancellationToken,
}

impl Connection {
    /// The extensions that the transport brings, for the server to add its own to.
    pub fn extensions(&self) -> ExtensionCapabilities {
        let ids = if self.principal == Principal::LOCAL { &[][..] } else { &OAUTH_EXTENSIONS };
        ids.iter().map(|id| (id.to_string(), JsonObject::new())).collect()
    }
}

/// Whose data a call works on. Servers store this text, so its form cannot change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Principal(String);

impl Principal {
    /// The user who started the server: every caller, when there is no OAuth.
    pub const LOCAL: Self = Self(String::new());

    /// A subject is unique only at its issuer, whose URL has no space.
    pub(crate) fn subject(issuer: &str, subject: &str) -> Self {
        Self(format!("{issuer} sub {subject}"))
    }

    pub(crate) fn client(issuer: &str, client_id: &str) -> Self {
        Self(format!("{issuer} client_id {client_id}"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
