use std::fmt::{self, Display, Formatter};

use rmcp::schemars::{self, JsonSchema};
use serde::Serialize;

use crate::untrusted::Untrusted;

#[derive(Serialize, JsonSchema)]
pub struct Log {
    /// Oldest first. mcpdeck's own remarks start with [mcpdeck].
    log: Untrusted,
    server: String,
}

impl Log {
    pub fn of(server: String, lines: Vec<String>) -> Self {
        Self { log: Untrusted::tail(format!("this part of the log of {server:?}"), lines), server }
    }
}

impl Display for Log {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}get_failure gives mcpdeck's own account of a crash.", self.log)
    }
}
