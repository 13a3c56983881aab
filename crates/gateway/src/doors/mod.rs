//! The ways in.

pub(crate) mod deck;
pub(crate) mod http;
pub(crate) mod stdio;

use mcpdeck_protocol::{Revision, RpcError};

use crate::host::Connection;

/// Only revision 2025-03-26 has batches.
fn check_batch_allowed(connection: &Connection) -> Result<(), RpcError> {
    match connection.session() {
        Some(session) if session.revision <= Revision::Mar2025 => Ok(()),
        _ => Err(RpcError::invalid_request("Batches exist only in protocol revision 2025-03-26")),
    }
}
