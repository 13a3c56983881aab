//! The keychain, and the redaction of secret values from all that mcpdeck writes.
//!
//! Invariant: there is no other store. With no keychain, an operation fails.

mod chunks;
mod helper;
mod keychain;
mod redact;

pub use helper::{HELPER_SUBCOMMAND, run_helper};
pub use keychain::{Keychain, KeychainError, MAX_SECRET_BYTES};
pub use redact::{MASK, Redactor, names_a_credential};
