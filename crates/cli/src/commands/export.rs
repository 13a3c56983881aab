use std::process::ExitCode;

use clap::Subcommand;
use mcpdeck_api::*;

use super::Context;
use crate::output::local_time;
use crate::output::table;

#[derive(Subcommand)]
pub enum Export {
    /// Show what was sent and dropped, and the last error
    Status,
    /// Send one span and one data point; exits with 1 if the receiver does not take them
    Test,
}

pub fn run(Context { client, output, .. }: &Context, command: Export) -> Result<ExitCode, ApiError> {
    match command {
        Export::Status => output.report(&client.call(&GetExport {})?, describe),
        Export::Test => {
            let test = client.call(&TestExport { settings: None, secrets: Vec::new() })?;
            output.report(&test, |test| test.signals.iter().map(outcome).collect());
            if test.signals.iter().any(|signal| signal.error.is_some()) {
                return Ok(ExitCode::FAILURE);
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(ExportStatus { settings, signals }: &ExportStatus) -> String {
    if signals.is_empty() {
        return "The export is off. An [export] table in servers.toml, or Settings in the window, turns it on."
            .to_owned();
    }
    let row = |state: &SignalStatus| {
        let word = match (state.is_failing, state.last_success) {
            (true, _) => "failing",
            (false, Some(_)) => "working",
            (false, None) => "waiting",
        };
        [
            state.signal.to_string(),
            word.to_owned(),
            state.last_success.map_or_else(|| "-".to_owned(), local_time),
            state.sent.to_string(),
            state.held.to_string(),
            state.dropped.to_string(),
        ]
    };
    let error = |state: &SignalStatus| {
        let ExportError { at, message, hint } = state.last_error.as_ref()?;
        Some(format!(
            "\n\nThe last error of {}, {}: {message}{}",
            state.signal,
            local_time(*at),
            hint_line(hint)
        ))
    };
    format!(
        "To {}, every {}.\n\n{}{}",
        settings.endpoint,
        settings.interval,
        table(["SIGNAL", "STATE", "LAST SUCCESS", "SENT", "HELD", "DROPPED"], signals.iter().map(row)),
        signals.iter().filter_map(error).collect::<String>()
    )
}

fn outcome(SignalTest { signal, error }: &SignalTest) -> String {
    match error {
        Some(error) => format!("{signal}: {}{}\n", error.message, hint_line(&error.hint)),
        None => format!("{signal}: the receiver took it\n"),
    }
}

fn hint_line(hint: &Option<String>) -> String {
    hint.as_ref().map(|hint| format!("\n  hint: {hint}")).unwrap_or_default()
}
