//! What the user has not been told yet.

use std::collections::BTreeMap;

use mcpdeck_api::{LoginState, PinDiff, ServerStatus, Status, Warning};
use serde::{Deserialize, Serialize};

const CRASH_LOOP: &str = "crash-loop";
const LOGIN: &str = "login";
const PINS: &str = "pins";
/// More of one kind than this at a time become one notification.
const MOST_APART: usize = 3;

/// For each server and topic, which occasion was told last.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Told(BTreeMap<String, BTreeMap<String, i64>>);

pub struct Notice {
    pub title: String,
    pub body: String,
    /// Server, topic and occasion.
    facts: Vec<(String, String, i64)>,
}

impl Told {
    pub fn forget_what_is_over(&mut self, status: &Status) {
        // A broken file may hide servers that are still there.
        if status.config_error.is_none() {
            self.0.retain(|name, _| status.servers.iter().any(|server| server.name == *name));
        }
        for server in status.servers.iter().filter(|server| server.login == Some(LoginState::Active)) {
            self.0.get_mut(&server.name).and_then(|topics| topics.remove(LOGIN));
        }
    }

    /// The servers whose definitions have changed since the user was last told.
    pub fn with_new_changes<'a>(&'a self, status: &'a Status) -> impl Iterator<Item = &'a str> {
        let is_news = |server: &&ServerStatus| {
            let told = self.0.get(&server.name).and_then(|topics| topics.get(PINS));
            server.unapproved.as_ref().is_some_and(|pins| told < Some(&pins.since))
        };
        status.servers.iter().filter(is_news).map(|server| server.name.as_str())
    }

    pub fn news(&self, status: &Status, warnings: &[Warning], diffs: &[PinDiff]) -> Vec<Notice> {
        let kinds: [(Vec<Notice>, &str); 4] = [
            (
                diffs.iter().filter_map(|diff| changed(status, diff)).collect(),
                "servers changed their definitions",
            ),
            (status.servers.iter().filter_map(crash_loop).collect(), "servers keep crashing"),
            (status.servers.iter().filter_map(login).collect(), "servers need a login"),
            (warnings.iter().filter_map(deprecation).collect(), "new deprecation warnings"),
        ];
        let news_of = |(mut notices, what): (Vec<Notice>, &str)| {
            notices.retain(|notice| !self.has(notice));
            if notices.len() > MOST_APART { vec![Notice::for_all(notices, what)] } else { notices }
        };
        kinds.into_iter().flat_map(news_of).collect()
    }

    pub fn add(&mut self, notice: Notice) {
        for (server, topic, occasion) in notice.facts {
            self.0.entry(server).or_default().insert(topic, occasion);
        }
    }

    fn has(&self, notice: &Notice) -> bool {
        notice.facts.iter().all(|(server, topic, occasion)| {
            self.0.get(server).and_then(|topics| topics.get(topic)) == Some(occasion)
        })
    }
}

impl Notice {
    fn new(server: &str, topic: &str, occasion: i64, predicate: &str, body: String) -> Self {
        let facts = vec![(server.to_owned(), topic.to_owned(), occasion)];
        Self { title: format!("{server} {predicate}"), body, facts }
    }

    fn for_all(notices: Vec<Self>, what: &str) -> Self {
        let facts: Vec<_> = notices.into_iter().flat_map(|notice| notice.facts).collect();
        let mut servers: Vec<&str> = facts.iter().map(|(server, ..)| server.as_str()).collect();
        servers.dedup();
        Self { title: format!("{} {what}", facts.len()), body: servers.join(", "), facts }
    }
}

fn crash_loop(server: &ServerStatus) -> Option<Notice> {
    let (since, failure) = (server.crash_loop_since?, server.failure.as_ref()?);
    // Its stderr stays in the window: a desktop keeps notifications, and shows them on the lock screen.
    let body = format!("It {}. Its log in mcpdeck has more.", failure.cause);
    Some(Notice::new(&server.name, CRASH_LOOP, since, "keeps crashing", body))
}

fn login(server: &ServerStatus) -> Option<Notice> {
    let body = match server.login? {
        LoginState::Active => return None,
        LoginState::Needed => "Its calls fail until you log in from mcpdeck.",
        LoginState::NeedsMoreScopes => "A call needed more rights. Log in again from mcpdeck.",
    };
    Some(Notice::new(&server.name, LOGIN, 0, "needs a login", body.to_owned()))
}

fn changed(status: &Status, diff: &PinDiff) -> Option<Notice> {
    let pins = status.servers.iter().find(|server| server.name == diff.server)?.unapproved.as_ref()?;
    let part = |change: &mcpdeck_api::PinChange| {
        let lines: Vec<&str> = change.diff.lines().filter(|line| line.starts_with(['-', '+'])).collect();
        format!("{}: {}", change.title(), lines.join(" "))
    };
    let body: Vec<String> = diff.changes.iter().map(part).collect();
    let predicate =
        if pins.held > 0 { "changed, and is held until you approve" } else { "changed its definitions" };
    Some(Notice::new(&diff.server, PINS, pins.since, predicate, body.join("; ")))
}

fn deprecation(warning: &Warning) -> Option<Notice> {
    warning.clock.as_ref()?;
    let topic = format!("deprecation:{}", warning.id);
    Some(Notice::new(&warning.server, &topic, 0, "relies on something deprecated", warning.message.clone()))
}
