use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};

use mcpdeck_api::Warning;
use rmcp::schemars::{self, JsonSchema};
use serde::Serialize;

use super::{MAX_ENTRIES, time};
use crate::untrusted::Untrusted;

const EVIDENCE_EACH: usize = 3;

#[derive(Serialize, JsonSchema)]
pub struct Warnings {
    /// The latest first.
    warnings: Vec<Entry>,
    total: usize,
    /// The message, evidence and remedy of each.
    details: Untrusted,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Entry {
    server: String,
    id: String,
    last_seen: String,
}

impl Warnings {
    pub fn of(mut all: Vec<Warning>) -> Self {
        all.sort_by_key(|warning| Reverse(warning.last_seen));
        let entry = |warning: &Warning| Entry {
            server: warning.server.clone(),
            id: warning.id.clone(),
            last_seen: time(warning.last_seen),
        };
        Self {
            warnings: all.iter().take(MAX_ENTRIES).map(entry).collect(),
            total: all.len(),
            details: Untrusted::head(
                "mcpdeck's warnings, which may quote servers".into(),
                all.iter().flat_map(lines),
            ),
        }
    }
}

fn lines(warning: &Warning) -> Vec<String> {
    let Warning { server, id, message, evidence, replacement, clock, last_seen, .. } = warning;
    let mut lines = vec![format!("{server:?} {id}, last seen {}: {message}", time(*last_seen))];
    lines.extend(evidence.iter().take(EVIDENCE_EACH).map(|evidence| format!("  evidence: {evidence}")));
    lines.push(format!("  instead: {replacement}"));
    lines.extend(clock.iter().map(|clock| format!("  removal: {clock}")));
    lines
}

impl Display for Warnings {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "Warnings: {}.\n{}get_audit has a server's full checklist.", self.total, self.details)
    }
}
