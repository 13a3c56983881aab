//! OAuth for remote servers: one [`Authorizer`] for each, which all its connections share.
//!
//! Nothing happens until the server refuses a request. Then the vault is read, once, and its token is used
//! and renewed. If the user is needed, requests fail at once until [`Authorizer::begin_login`] has led to a token.
//!
//! Invariants: one renewal runs at a time, to its end. A token from a login is in the vault before it is used.
//! Only the issuer's word that a token is dead deletes it. No browser is opened here.

mod authorizer;
mod callback;
mod discovery;
mod endpoints;
mod enterprise;
mod error;
mod grants;
mod login;
mod record;
mod server;
mod settings;
mod storage;
mod transport;

use futures_util::future::BoxFuture;

pub use self::authorizer::Authorizer;
pub use self::error::Error;
pub use self::login::Login;
pub use self::settings::{
    Algorithm, Grant, IdentityProvider, PrivateKey, Settings, client_metadata_document,
};
pub use self::transport::fetch_metadata;

/// Keeps one secret text for one server. Each call must end in bounded time; its error is shown to the user.
pub trait Vault: Send + Sync {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>, String>>;
    fn save(&self, text: String) -> BoxFuture<'_, Result<(), String>>;
    /// Succeeds if there is nothing to clear.
    fn clear(&self) -> BoxFuture<'_, Result<(), String>>;
}

/// What an [`Authorizer`] tells its owner.
pub trait Hooks: Send + Sync {
    /// A token or client secret, before its first use, to be redacted. The same one may be told again.
    fn secret(&self, value: &str);
    /// A login relies on Dynamic Client Registration, which is deprecated, as the issuer offers nothing newer.
    fn only_dynamic_registration(&self, issuer: &str);
    /// [`Authorizer::status`] has a new answer.
    fn status_changed(&self);
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    /// The server has not asked for a token, so the vault may hold one unread.
    #[default]
    Unasked,
    LoginNeeded,
    LoggedIn,
    /// The token works, but some request needed more rights. A new login asks for them.
    ScopesNeeded,
    /// The grant needs no user.
    Automatic,
}
