//! What the tray says about a status.

use mcpdeck_api::{LoginState, State, Status};

#[derive(Debug, PartialEq, Eq)]
pub struct View {
    pub health: Health,
    pub headline: String,
    pub servers: Vec<(String, State)>,
    /// Each with its servers.
    pub profiles: Vec<(String, Vec<String>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Connecting,
    Healthy,
    Trouble,
    Offline,
}

pub fn can_start(state: State) -> bool {
    !matches!(state, State::Starting | State::Running | State::Disabled)
}

pub fn can_stop(state: State) -> bool {
    !matches!(state, State::Stopped | State::Disabled)
}

impl View {
    pub fn connecting() -> Self {
        Self::without_daemon(Health::Connecting, "Connecting to the daemon…")
    }

    pub fn not_running() -> Self {
        Self::without_daemon(Health::Offline, "The daemon is not running")
    }

    pub fn failed_to_start() -> Self {
        Self::without_daemon(Health::Offline, "The daemon could not start; the window says why")
    }

    pub fn of(status: &Status) -> Self {
        let servers: Vec<_> =
            status.servers.iter().map(|server| (server.name.clone(), server.state)).collect();
        let count = |states: &[State]| servers.iter().filter(|(_, state)| states.contains(state)).count();
        let all = format!("{} server{}", servers.len(), if servers.len() == 1 { "" } else { "s" });
        let (health, headline) = match count(&[State::Failed, State::Backoff]) {
            _ if status.config_error.is_some() => (Health::Trouble, "servers.toml has an error".to_owned()),
            _ if status.review_count > 0 => (Health::Trouble, "A call waits for your review".to_owned()),
            failing @ 1.. => (Health::Trouble, format!("{failing} of {all} failing")),
            _ if status
                .servers
                .iter()
                .any(|server| server.login == Some(LoginState::Needed) && can_stop(server.state)) =>
            {
                (Health::Trouble, "A server needs a login".to_owned())
            }
            _ if status
                .servers
                .iter()
                .filter_map(|server| server.unapproved.as_ref())
                .any(|pins| pins.held > 0) =>
            {
                (Health::Trouble, "A changed tool is held for your approval".to_owned())
            }
            _ if !status.problems.is_empty() => {
                (Health::Trouble, "There is a problem; the window says which".to_owned())
            }
            _ if servers.is_empty() => (Health::Healthy, "No servers yet".to_owned()),
            _ => (Health::Healthy, format!("Healthy: {} of {all} running", count(&[State::Running]))),
        };
        let profiles =
            status.profiles.iter().map(|profile| (profile.name.clone(), profile.definition.servers.clone()));
        Self { health, headline, servers, profiles: profiles.collect() }
    }

    fn without_daemon(health: Health, headline: &str) -> Self {
        Self { health, headline: headline.to_owned(), servers: Vec::new(), profiles: Vec::new() }
    }
}
