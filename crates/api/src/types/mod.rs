//! What the daemon reports. Times are milliseconds since the Unix epoch.

mod access;
mod metrics;
mod status;

pub use access::*;
pub use metrics::*;
pub use status::*;
