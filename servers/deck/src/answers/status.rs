//! A server's command line and URL are left out: people put credentials in them.

use std::fmt::{self, Display, Formatter};

use mcpdeck_api::{LoginState, ServerStatus, State, Status};
use rmcp::schemars::{self, JsonSchema};
use serde::Serialize;

use super::{MAX_ENTRIES, time};
use crate::untrusted::Untrusted;

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Server {
    name: String,
    /// idle (starts on demand), starting, running, backoff, failed, stopped or disabled.
    state: String,
    transport: String,
    /// Absent until its first start.
    #[serde(skip_serializing_if = "Option::is_none")]
    era: Option<String>,
    has_failure: bool,
    warnings: usize,
}

impl Server {
    fn of(status: &ServerStatus) -> Self {
        Self {
            name: status.name.clone(),
            state: status.state.to_string(),
            transport: status.transport.to_string(),
            era: status.era.map(|era| era.to_string()),
            has_failure: status.failure.is_some(),
            warnings: status.warning_count,
        }
    }
}

impl Display for Server {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { name, state, transport, warnings, .. } = self;
        let era = self.era.as_deref().unwrap_or("unknown");
        let failure = if self.has_failure { ", has a failure" } else { "" };
        write!(f, "{name:?} is {state} ({transport}, era {era}, warnings: {warnings}{failure})")
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Servers {
    /// Those with a failure come first.
    servers: Vec<Server>,
    total: usize,
    /// Troubles of mcpdeck itself.
    problems: Vec<String>,
}

impl Servers {
    pub fn of(mut status: Status) -> Self {
        status.servers.sort_by_key(|server| server.failure.is_none());
        // The cause may quote a value from the file, so only the place is given.
        let config = status.config_error.map(|error| {
            let place = error.line.map(|line| format!(" at line {line}")).unwrap_or_default();
            format!("servers.toml has an error{place}, so its last good version is in force; `mcpdeck status` shows it")
        });
        Self {
            servers: status.servers.iter().take(MAX_ENTRIES).map(Server::of).collect(),
            total: status.servers.len(),
            problems: config.into_iter().chain(status.problems).collect(),
        }
    }
}

impl Display for Servers {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "Showing {} of {} servers.", self.servers.len(), self.total)?;
        self.servers.iter().try_for_each(|server| writeln!(f, "- {server}"))?;
        self.problems.iter().try_for_each(|problem| writeln!(f, "mcpdeck has a problem: {problem}"))?;
        f.write_str("get_failure and get_log take a name.")
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Diagnosis {
    #[serde(flatten)]
    server: Server,
    /// What holds the server back, apart from a failure.
    obstacles: Vec<String>,
    /// Absent if it has not failed since it last worked.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failure>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Failure {
    at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signal: Option<i32>,
    /// mcpdeck's account, which may quote the server.
    cause: Untrusted,
    stderr: Untrusted,
}

impl Diagnosis {
    pub fn of(status: ServerStatus) -> Self {
        let held = match status.state {
            State::Stopped => Some("The user stopped it, and it stays down until `mcpdeck start`."),
            State::Disabled => Some("It has `enabled = false` in servers.toml."),
            _ => None,
        };
        let login = matches!(status.login, Some(LoginState::Needed | LoginState::NeedsMoreScopes)).then_some(
            "It needs a login, or one with more rights, which the user gives with `mcpdeck login`.",
        );
        let retry = status.retry_at.map(|at| format!("mcpdeck starts it again at {}.", time(at)));
        let (server, name) = (Server::of(&status), status.name);
        let failure = status.failure.map(|failure| Failure {
            at: time(failure.at),
            exit_code: failure.exit_code,
            signal: failure.signal,
            cause: Untrusted::head(
                format!("mcpdeck's account of {name:?}, which may quote it"),
                std::iter::once(failure.cause).chain(failure.hint.map(|hint| format!("hint: {hint}"))),
            ),
            stderr: Untrusted::tail(format!("the last stderr of {name:?}"), failure.stderr),
        });
        let obstacles = held.into_iter().chain(login).map(str::to_owned).chain(retry).collect();
        Self { server, obstacles, failure }
    }
}

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}.", self.server)?;
        self.obstacles.iter().try_for_each(|obstacle| writeln!(f, "{obstacle}"))?;
        let Some(Failure { at, exit_code, signal, cause, stderr }) = &self.failure else {
            return f.write_str("It has no failure on record. get_metrics shows whether its calls fail.");
        };
        let exit = exit_code.map(|code| format!(" with exit code {code}"));
        let how = exit.or(signal.map(|signal| format!(" on signal {signal}"))).unwrap_or_default();
        write!(f, "It failed at {at}{how}.\n{cause}{stderr}get_log has what came before.")
    }
}
