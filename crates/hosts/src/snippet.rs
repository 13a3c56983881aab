//! Servers as a README gives them: any host's JSON or TOML, a part of it, a command line or a URL.

use std::ops::Range;
use std::sync::LazyLock;

use mcpdeck_api::{ApiError, PastedServer, Snippet, UnsavedSecret};
use mcpdeck_config::{HostFormat, ServerDefinition, placeholder};
use regex::Regex;
use serde_json::Value;

use crate::credentials::{self, flag_before, pattern};
use crate::entry::{self, Launch};
use crate::{built_in, command_line, document};

const MAX_BYTES: usize = 64 * 1024;
const MAX_NESTING: usize = 64;

/// VS Code's question to the user, and another host's spelling of an environment variable.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\$\{input:([^}]+)\}|\$\{([A-Z_][A-Z0-9_]*(?::-[^}]*)?)\}|\{env:(\w+)\}|\$\{[^}]*\}")
});
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^<.*>$|^\[.*\]$|^\{\{.*\}\}$|(?:^|[^a-z0-9])(?:your|here|replace|changeme|insert)(?:[^a-z0-9]|$)|xxxx|\*\*\*|\.\.\.|…",
    )
});

pub fn read_snippet(text: &str) -> Result<Snippet, ApiError> {
    if text.len() > MAX_BYTES {
        return Err(ApiError::invalid(format!("the text is longer than {} KiB", MAX_BYTES >> 10))
            .with_hint("for a host's whole file, use Import"));
    }
    let lines =
        text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim_start().starts_with("```"));
    let text = lines.collect::<Vec<_>>().join("\n").replace('\u{a0}', " ");
    let launches = match structure_of(text.trim())? {
        Some(value) => launches_in(&value)?,
        None => vec![command_line::read(text.trim()).map_err(ApiError::invalid)?],
    };
    Ok(Snippet { servers: launches.into_iter().map(|(name, launch)| pasted(name, launch, &text)).collect() })
}

/// None for a command line.
fn structure_of(text: &str) -> Result<Option<Value>, ApiError> {
    let first = text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .unwrap_or_default();
    let is_member = first.starts_with('"')
        && first[1..].split_once('"').is_some_and(|(_, rest)| rest.trim_start().starts_with(':'));
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = depth
            .saturating_add_signed(isize::from(b"{[".contains(&byte)) - isize::from(b"}]".contains(&byte)));
        Some(*depth)
    });
    let parsed = match first.chars().next() {
        _ if depths.max() > Some(MAX_NESTING) => {
            return Err(ApiError::invalid("the text is nested too deeply"));
        }
        Some('[') => document::parse(HostFormat::Toml, text),
        _ if is_member => document::parse(HostFormat::Json, &format!("{{{text}\n}}")),
        _ if first.starts_with('{') || first.starts_with("//") => document::parse(HostFormat::Json, text),
        _ => return Ok(None),
    };
    let place = |line: Option<usize>| line.map(|line| format!("line {line}: ")).unwrap_or_default();
    parsed.map(Some).map_err(|fault| ApiError::invalid(format!("{}{}", place(fault.line), fault.cause)))
}

/// Each entry under whatever key, read in the shape of the host that gets the most out of it.
fn launches_in(root: &Value) -> Result<Vec<(Option<String>, Launch)>, ApiError> {
    let (hosts, mut launches, mut open) = (built_in(), Vec::new(), vec![(None, root)]);
    let size = |launch: &Launch| {
        launch.args.len() + launch.env.len() + launch.headers.len() + usize::from(launch.cwd.is_some())
    };
    while let Some((key, value)) = open.pop() {
        let name = value["name"].as_str().or(key);
        let readings: Vec<_> = hosts.iter().map(|host| entry::read(&host.entry, value)).collect();
        let is_entry =
            ["command", "url"].iter().any(|key| value.get(key).is_some_and(|field| !field.is_object()));
        match (readings.iter().flatten().max_by_key(|launch| size(launch)), readings.first()) {
            (Some(launch), _) => launches.push((name.map(str::to_owned), launch.clone())),
            (None, Some(Err(reason))) if is_entry => {
                return Err(ApiError::invalid(format!(
                    "cannot add {:?}: {reason}",
                    name.unwrap_or("the server")
                )));
            }
            _ => {
                open.extend(
                    value
                        .as_object()
                        .into_iter()
                        .flatten()
                        .rev()
                        .map(|(key, inner)| (Some(key.as_str()), inner)),
                );
                open.extend(value.as_array().into_iter().flatten().rev().map(|inner| (None, inner)));
            }
        }
    }
    let none = || {
        ApiError::invalid("the text has no server").with_hint("a server is an entry with `command` or `url`")
    };
    Some(launches).filter(|launches| !launches.is_empty()).ok_or_else(none)
}

fn pasted(name: Option<String>, launch: Launch, whole: &str) -> PastedServer {
    let name = name.unwrap_or_else(|| command_line::name_for(&launch));
    let mut secrets = Vec::new();
    let mut convert = |name: &str, text: &str| conceal(name, text, whole, &mut secrets);
    let previous = [None].into_iter().chain(launch.args.iter().map(|argument| Some(argument.as_str())));
    let from_variables = launch
        .header_variables
        .iter()
        .map(|(header, (before, variable))| (header.clone(), format!("{before}${{env:{variable}}}")));
    let definition = ServerDefinition {
        command: launch.command.as_ref().map(|command| convert("", command)),
        args: previous
            .zip(&launch.args)
            .map(|(previous, argument)| convert(flag_before(previous, argument), argument))
            .collect(),
        env: launch.env.iter().map(|(name, value)| (name.clone(), convert(name, value))).collect(),
        cwd: launch.cwd.as_ref().map(|cwd| convert("", cwd)),
        url: launch.url.as_ref().map(|url| convert("", url)),
        headers: launch
            .headers
            .iter()
            .map(|(name, value)| (name.clone(), convert(name, value)))
            .chain(from_variables)
            .collect(),
        ..ServerDefinition::default()
    };
    PastedServer { name, definition, secrets }
}

/// The text with our placeholders in place of its variables and credentials. `whole` is all that was pasted.
fn conceal(name: &str, text: &str, whole: &str, secrets: &mut Vec<UnsavedSecret>) -> String {
    let mut keep = |label: &str, value: &str| {
        let words: Vec<&str> = label
            .split(|character: char| !character.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(6)
            .collect();
        let stem = if words.is_empty() { "secret".to_owned() } else { words.join("-").to_lowercase() };
        let is_free = |key: &String| {
            secrets.iter().all(|secret| secret.key != *key) && !whole.contains(&placeholder::secret(key))
        };
        let key = [stem.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}-{number}")))
            .find(is_free)
            .unwrap_or(stem);
        secrets.push(UnsavedSecret {
            key: key.clone(),
            value: if STAND_IN.is_match(value) { String::new() } else { value.to_owned() },
        });
        placeholder::secret(&key)
    };
    if text.is_empty() && mcpdeck_secrets::names_a_credential(name) {
        return keep(name, "");
    }
    let mut changes: Vec<(Range<usize>, String)> = Vec::new();
    for found in VARIABLE.captures_iter(text) {
        let ours = match (found.get(1), found.get(2).or(found.get(3))) {
            (Some(question), _) => keep(question.as_str(), ""),
            (_, Some(variable)) => format!("${{env:{}}}", variable.as_str()),
            // Ours stay. One that only a host can fill is refused, by name, when the server is saved.
            _ => found[0].to_owned(),
        };
        changes.push((found.get_match().range(), ours));
    }
    for credential in credentials::find(name, text) {
        if changes
            .iter()
            .all(|(place, _)| place.end <= credential.span.start || credential.span.end <= place.start)
        {
            changes.push((credential.span.clone(), keep(&credential.name, &text[credential.span])));
        }
    }
    changes.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
    changes.into_iter().fold(text.to_owned(), |mut text, (place, ours)| {
        text.replace_range(place, &ours);
        text
    })
}
