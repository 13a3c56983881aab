//! What the daemon reports. Times are milliseconds since the Unix epoch.

mod access;
mod hosts;
mod metrics;
mod status;

pub use access::*;
pub use hosts::*;
pub use metrics::*;
pub use status::*;
