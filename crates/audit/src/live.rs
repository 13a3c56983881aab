//! The `seen` checks on the traffic of real hosts.
//!
//! They run in a helper process, since a server's schema can take any time and memory to check.

use std::time::Duration;

use mcpdeck_protocol::{Era, Json};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::check::{Check, Source};
use crate::checks;
use crate::exchange::{Exchange, Heard};
use crate::findings::Findings;
use crate::job::Seen;
use crate::offer::Offer;

/// The helper gives up on a schema later than this, so whoever waits this long must end it.
pub const PATIENCE: Duration = crate::schema::DEADLINE.saturating_sub(Duration::from_millis(500));
/// A longer request or answer is known by its size alone.
pub const MAX_SAMPLE_BYTES: usize = 1024 * 1024;
pub const SLOW: Duration = checks::SLOW;

/// One exchange as the server had it, before any translation.
#[derive(Serialize, Deserialize)]
pub struct Sample {
    pub era: Era,
    pub capabilities: Json,
    pub method: String,
    pub params: Json,
    /// Whole messages, each with the time since the request.
    pub heard: Vec<(Duration, Json)>,
    /// The whole response. None if it was too large to be looked at.
    pub answer: Option<Json>,
    pub answer_bytes: usize,
    pub elapsed: Duration,
    pub outlived_cancel: bool,
    /// The definition of the tool that was called.
    pub tool: Option<Json>,
    pub tool_names: Vec<String>,
    pub declares_tasks: bool,
}

/// A fault that the user is to be told of.
pub struct Alarm {
    pub check: &'static Check,
    pub what: &'static str,
    pub evidence: String,
}

pub fn judge(sample: Sample) -> Seen {
    let value = |json: &Json| json.to().unwrap_or_default();
    let heard = sample.heard.iter().map(|(at, message)| Heard {
        at: *at,
        message: value(message),
        is_late: *at > sample.elapsed,
    });
    let request = json!({ "method": sample.method, "params": value(&sample.params) });
    let exchange = Exchange {
        heard: heard.collect(),
        answer: sample.answer.as_ref().and_then(Json::to),
        answer_bytes: sample.answer_bytes,
        elapsed: sample.elapsed,
        outlived_cancel: sample.outlived_cancel,
        ..Exchange::new(sample.era, value(&sample.capabilities), request)
    };
    let named = sample.tool_names.iter().map(|name| json!({ "name": name }));
    let offer = Offer::new(sample.tool.iter().map(value).chain(named), sample.declares_tasks);
    let watch = |(_, check): (&str, &Check)| {
        let mut found = Findings::default();
        check.watch.filter(|_| check.sources.contains(&Source::Seen))?(&exchange, &offer, &mut found);
        (!found.faults.is_empty() || !found.proofs.is_empty()).then(|| (check.id.to_owned(), found))
    };
    checks::all().filter_map(watch).collect()
}

/// Adds one sample's findings to a server's, with each text passed through `fit`. Says whether they changed.
pub fn absorb(
    seen: &mut Seen,
    new: Seen,
    fit: impl Fn(&str) -> String,
    mut raise: impl FnMut(Alarm),
) -> bool {
    let mut has_changed = false;
    for (id, found) in new {
        let Ok(check) = checks::find(&id) else { continue };
        for fault in &found.faults {
            let Some((_, what)) = check.alarm.filter(|(least, _)| fault.broken >= Some(*least)) else {
                continue;
            };
            let subject = fault.subject.as_ref().map(|subject| format!("`{subject}`: ")).unwrap_or_default();
            raise(Alarm { check, what, evidence: format!("{subject}{}", fault.message) });
        }
        has_changed |= seen.entry(id).or_default().merge(found, &fit, &fit);
    }
    has_changed
}

/// The ids of the warnings that [`absorb`] raises.
pub fn alarm_ids() -> impl Iterator<Item = &'static str> {
    checks::all().filter(|(_, check)| check.alarm.is_some()).map(|(_, check)| check.id)
}
