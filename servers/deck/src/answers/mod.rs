//! What each tool gives back. The text names the tool to ask next. (`next-step`)
//!
//! Fields are picked one by one, so a field that the control API gains does not reach a model unread.

mod audit;
mod log;
mod metrics;
mod status;
mod warnings;

pub use self::audit::Audit;
pub use self::log::Log;
pub use self::metrics::Calls;
pub use self::status::{Diagnosis, Servers};
pub use self::warnings::Warnings;

/// A list says how many entries it leaves out. (`output-size`)
const MAX_ENTRIES: usize = 100;

fn time(epoch_ms: i64) -> String {
    jiff::Timestamp::from_millisecond(epoch_ms).unwrap_or_default().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}
