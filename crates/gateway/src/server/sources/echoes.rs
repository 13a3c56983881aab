//! Tells a server's own writes from its author's, so that they cause no endless restarts.
//!
//! The system does not say who wrote a file. But a server writes at about the same time after each start.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Echoes in a row that make a file suspect.
const SUSPECT: u32 = 2;
const JITTER: Duration = Duration::from_secs(1);
const AT_START: Duration = Duration::from_secs(2);
/// Doubles with each further echo, until it is longer than the period of any timer that writes the file.
const FIRST_CALM: Duration = Duration::from_secs(3);
const MAX_DOUBLINGS: u32 = 10;
const MAX_FILES: usize = 4096;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Restart,
    /// It may be an author who saves in quick succession, so the last save must still count.
    RestartWhenCalm(Duration),
    OwnWrite,
}

#[derive(Default)]
pub(super) struct Echoes {
    restarts: u64,
    files: HashMap<PathBuf, History>,
}

struct History {
    /// The count of restarts at its last change.
    restarts: u64,
    /// From that start to the file's first change after it.
    delay: Duration,
    echoes: u32,
}

impl Echoes {
    pub fn note_restart(&mut self) {
        self.files.retain(|_, history| history.restarts == self.restarts || history.echoes >= SUSPECT);
        self.restarts += 1;
    }

    /// `delay` is the time since the server's last start, and `was_tried` whether a tool was called in it.
    pub fn judge(&mut self, path: &Path, delay: Duration, was_tried: bool) -> Verdict {
        let restarts = self.restarts;
        let Some(history) = self.files.get_mut(path) else {
            if self.files.len() < MAX_FILES {
                self.files.insert(path.to_owned(), History { restarts, delay, echoes: 0 });
            }
            return Verdict::Restart;
        };
        // An author who edits, tries and edits again can keep time as well.
        let is_authors = was_tried && delay > AT_START;
        let is_on_time = !is_authors && delay.abs_diff(history.delay) <= JITTER.max(delay / 5);
        if history.restarts != restarts {
            let echoes = if is_on_time { history.echoes.saturating_add(1) } else { 0 };
            *history = History { restarts, delay, echoes };
        }
        match history.echoes.checked_sub(SUSPECT) {
            None => Verdict::Restart,
            Some(1..) if is_on_time => Verdict::OwnWrite,
            Some(further) => Verdict::RestartWhenCalm(FIRST_CALM * (1 << further.min(MAX_DOUBLINGS))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The restarts, up to 100, of a server whose file changes at these seconds after each start.
    fn restarts(writes: impl Fn(u64) -> Vec<u64>) -> u64 {
        let mut echoes = Echoes::default();
        for round in 0..100 {
            let mut due = None;
            for at in writes(round).into_iter().map(Duration::from_secs) {
                if due.is_some_and(|due| due <= at) {
                    break;
                }
                match echoes.judge(Path::new("state.json"), at, false) {
                    Verdict::Restart => due = Some(at),
                    Verdict::RestartWhenCalm(calm) => due = Some(at + calm),
                    Verdict::OwnWrite => {}
                }
            }
            if due.is_none_or(|due| due >= Duration::from_secs(3600)) {
                return round;
            }
            echoes.note_restart();
        }
        100
    }

    #[test]
    fn a_server_that_writes_at_each_start_comes_to_rest() {
        assert_eq!(restarts(|_| vec![0]), 3);
        assert_eq!(restarts(|round| vec![40 + round % 3]), 3);
    }

    #[test]
    fn a_server_that_writes_on_a_timer_comes_to_rest() {
        for period in [1, 10, 60] {
            assert!(restarts(|_| (0..=3600).step_by(period).collect()) < 10, "{period}");
        }
    }

    #[test]
    fn an_author_who_tries_each_change_is_followed_at_any_pace() {
        let mut echoes = Echoes::default();
        for _ in 0..10 {
            assert_eq!(echoes.judge(Path::new("main.js"), Duration::from_secs(6), true), Verdict::Restart);
            echoes.note_restart();
        }
    }

    #[test]
    fn an_author_who_saves_again_and_again_is_always_followed() {
        assert_eq!(restarts(|round| vec![[1, 1, 1, 6, 20, 4][round as usize % 6]]), 100);
    }
}
