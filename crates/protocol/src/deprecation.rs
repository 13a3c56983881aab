//! The features that revision 2026-07-28 deprecates, and how to tell that one is in use.

use crate::names::{method, notification};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Deprecation {
    pub id: &'static str,
    pub what: &'static str,
    pub replacement: &'static str,
    /// When the feature becomes eligible for removal.
    pub clock: &'static str,
}

const ONE_YEAR: &str = "May be removed in the first revision on or after 2027-07-28.";

pub const ROOTS: Deprecation = Deprecation {
    id: "roots",
    what: "Roots are deprecated.",
    replacement: "Pass folders as tool arguments, resource URIs or configuration.",
    clock: ONE_YEAR,
};

pub const SAMPLING: Deprecation = Deprecation {
    id: "sampling",
    what: "Sampling is deprecated.",
    replacement: "Call the model provider's API directly.",
    clock: ONE_YEAR,
};

pub const LOGGING: Deprecation = Deprecation {
    id: "logging",
    what: "Logging through notifications/message is deprecated.",
    replacement: "Log to stderr, or use OpenTelemetry.",
    clock: ONE_YEAR,
};

pub const DCR: Deprecation = Deprecation {
    id: "dcr",
    what: "Dynamic Client Registration is deprecated.",
    replacement: "Accept Client ID Metadata Documents.",
    clock: ONE_YEAR,
};

pub const HTTP_SSE: Deprecation = Deprecation {
    id: "http-sse",
    what: "The HTTP+SSE transport is deprecated.",
    replacement: "Serve Streamable HTTP.",
    clock: "May be removed three months after SEP-2596 became Final, so before the other deprecated features.",
};

pub const LEGACY_ERA: Deprecation = Deprecation {
    id: "legacy-era",
    what: "The server speaks only the handshake era (2025-11-25 and earlier).",
    replacement: "Serve both eras.",
    clock: "No removal date, but modern-only hosts fail on it without a bridge.",
};

pub const ALL: [Deprecation; 6] = [ROOTS, SAMPLING, LOGGING, DCR, HTTP_SSE, LEGACY_ERA];

/// The deprecated feature to which a request or notification belongs.
pub fn of_method(name: &str) -> Option<Deprecation> {
    match name {
        method::LIST_ROOTS => Some(ROOTS),
        method::SAMPLE => Some(SAMPLING),
        method::SET_LEVEL | notification::LOG => Some(LOGGING),
        _ => None,
    }
}
