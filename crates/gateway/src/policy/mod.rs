//! The rules and profiles in force, with what they count and wait for. `call/admit.rs` applies them.

mod reviews;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use mcpdeck_config::{Config, Hints, ProfileDefinition, Rule};
use mcpdeck_protocol::Json;
use parking_lot::Mutex;

pub(crate) use self::reviews::MAX_WAITING;
pub use self::reviews::Reviews;

/// How long a host has to come back with the input that an admitted call asked for.
const ROUND_PATIENCE: Duration = Duration::from_secs(10 * 60);
const MAX_OPEN_ROUNDS: usize = 1024;

#[derive(Default)]
pub struct Policy {
    in_force: Mutex<Arc<InForce>>,
    pub reviews: Reviews,
    /// The digests of the retries that go on with an admitted call, the oldest first.
    open_rounds: Mutex<VecDeque<(String, Instant)>>,
}

#[derive(Default)]
pub(crate) struct InForce {
    pub rules: Vec<Rule>,
    profiles: IndexMap<String, ProfileDefinition>,
    /// For each rule, when its latest calls came.
    windows: Vec<Arc<Mutex<VecDeque<Instant>>>>,
}

impl Policy {
    /// A rule that stays the same keeps its count.
    pub(crate) fn apply(&self, config: &Config) {
        let old = self.in_force();
        let mut unused: Vec<_> = old.rules.iter().zip(&old.windows).collect();
        let window_of = |rule| match unused.iter().position(|(known, _)| *known == rule) {
            Some(place) => Arc::clone(unused.remove(place).1),
            None => Arc::default(),
        };
        let windows = config.policy.iter().map(window_of).collect();
        *self.in_force.lock() =
            Arc::new(InForce { rules: config.policy.clone(), profiles: config.profiles.clone(), windows });
    }

    pub(crate) fn in_force(&self) -> Arc<InForce> {
        Arc::clone(&self.in_force.lock())
    }

    pub(crate) fn expect_retry(&self, digest: String) {
        let mut open = self.open_rounds.lock();
        if open.len() == MAX_OPEN_ROUNDS {
            open.pop_front();
        }
        open.push_back((digest, Instant::now()));
    }

    /// True once for each that was expected.
    pub(crate) fn take_retry(&self, digest: &str) -> bool {
        let mut open = self.open_rounds.lock();
        open.retain(|(_, since)| since.elapsed() < ROUND_PATIENCE);
        open.iter()
            .position(|(expected, _)| expected == digest)
            .and_then(|place| open.remove(place))
            .is_some()
    }
}

impl InForce {
    /// The tools of a server that a profile hides.
    pub fn hidden_in(&self, profile: Option<&str>, server: &str) -> &[String] {
        let hidden = profile.and_then(|name| self.profiles.get(name)?.hidden_tools.get(server));
        hidden.map_or(&[], Vec::as_slice)
    }

    /// The first of these rules whose rate allows no call now, and how long that lasts.
    pub fn used_up(&self, places: &[usize]) -> Option<(usize, Duration)> {
        places.iter().find_map(|&place| {
            let (rate, mut window) = (self.rules[place].rate?, self.windows[place].lock());
            while window.pop_front_if(|came| came.elapsed() >= rate.span).is_some() {}
            (window.len() >= rate.calls as usize)
                .then(|| (place, rate.span.saturating_sub(window[0].elapsed())))
        })
    }

    pub fn count(&self, places: &[usize]) {
        for &place in places.iter().filter(|&&place| self.rules[place].rate.is_some()) {
            self.windows[place].lock().push_back(Instant::now());
        }
    }
}

/// A hint that is no boolean counts as absent.
pub(crate) fn hints_of(tool: Option<&Json>) -> Hints {
    let hint = |key| tool?.at(&["annotations", key])?.to();
    Hints {
        read_only_hint: hint("readOnlyHint"),
        destructive_hint: hint("destructiveHint"),
        idempotent_hint: hint("idempotentHint"),
        open_world_hint: hint("openWorldHint"),
    }
}

/// Whether a lenient server could take one name for the other.
pub(crate) fn are_alike(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_uppercase)
    }
    letters(one).eq(letters(other))
}
