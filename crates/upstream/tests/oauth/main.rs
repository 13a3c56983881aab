//! The OAuth client against an issuer and a server on real loopback sockets.

mod daemon;
mod grants;
mod issuer;
mod login;
mod refresh;
