//! Finds credentials in text, by the name that they stand under and by their shape.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// Stands for a variable in text that is searched.
pub(crate) const VARIABLE_MARK: char = '\u{fffc}';
const SHORTEST_TOKEN: usize = 6;

pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests use each pattern")
}

static WHOLE_PAIR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)^(-*[A-Za-z][A-Za-z0-9_.-]*)(?:=|: ?)(.+)$"));
static INNER_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(--[A-Za-z][A-Za-z0-9_-]*) +|([A-Za-z][A-Za-z0-9_-]*)["']? *[=:] *"#));
static INNER_VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:"([^"]*)"|'([^']*)'|((?:(?:Bearer|Basic|Token) )?[^ \t\r\n"'&;,]+))"#));
static SCHEME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i-u:bearer|basic|token) +"));
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"://[^/:@ "']*:([^/ "']+)@|https?://([A-Za-z0-9_-]{16,})@|Bearer +([A-Za-z0-9._~+/=-]{12,})"#,
        r#"|:([^: "']+)@(?:tcp|unix)\("#,
        r"|(?-u:\b)((?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|hf_|ntn_|sbp_|lin_api_",
        r"|figd_|tvly-|pplx-|ctx7sk-|AIza|AKIA)[A-Za-z0-9_-]{16,}|eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{16,})",
    ))
});
static PATH_PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"/([A-Za-z0-9_=-]{24,})"));
static ONLY_VARIABLES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:\$\{\{[^}]*\}\}|\$?\{(?:env|file):[^}]*\}|\$\{[^}]*\}|\$[A-Z_][A-Z0-9_]*|%[A-Z_]+%|[:/ ])+$",
    )
});
static DEFAULTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{(?:env:)?([A-Za-z0-9_]+):-([^}]+)\}"));

pub(crate) struct Credential {
    pub span: Range<usize>,
    /// What it is called, if anything.
    pub name: String,
}

/// The credentials in `text`, which stands under `name`. In order, and never overlapping.
pub(crate) fn find(name: &str, text: &str) -> Vec<Credential> {
    let named = |name: &str, span: Range<usize>| {
        let scheme = SCHEME.find(&text[span.clone()]);
        let (has_scheme, span) =
            (scheme.is_some(), span.start + scheme.map_or(0, |scheme| scheme.end())..span.end);
        is_credential(name, &text[span.clone()], has_scheme)
            .then(|| Credential { span, name: name.to_owned() })
    };
    let whole_pair = || {
        // With more pairs behind it, as in a connection string, the value ends sooner.
        let pair = WHOLE_PAIR
            .captures(text)
            .filter(|_| !text.contains([';', ' ']) || text.starts_with('-') || text.contains(": "))?;
        named(&pair[1], pair.get(2)?.range())
    };
    if let Some(whole) = named(name, 0..text.len()).or_else(whole_pair) {
        return vec![whole];
    }
    let mut found = Vec::new();
    let first_group =
        |groups: &regex::Captures<'_>| groups.iter().skip(1).flatten().next().map(|group| group.range());
    for groups in DEFAULTED.captures_iter(text) {
        let name = if names_a_credential(name) { name } else { &groups[1] };
        found.extend(groups.get(2).and_then(|default| named(name, default.range())));
    }
    for groups in INNER_NAME.captures_iter(text) {
        let (end, name) = (groups.get_match().end(), &text[first_group(&groups).unwrap_or_default()]);
        if !names_a_credential(name) {
            continue;
        }
        // In a connection string only a semicolon ends the value.
        if text[..groups.get_match().start()].ends_with(';') && groups[0] == format!("{name}=") {
            let value = text[end..].split(';').next().filter(|value| !value.contains(['"', '\'', '\n']));
            found.extend(value.and_then(|value| named(name, end..end + value.len())));
        }
        if !text[end..].starts_with(['-', '/', '{', '[']) {
            let value = INNER_VALUE.captures(&text[end..]).and_then(|groups| first_group(&groups));
            found.extend(value.and_then(|value| named(name, end + value.start..end + value.end)));
        }
    }
    let mut spans: Vec<_> = SHAPES.captures_iter(text).filter_map(|groups| first_group(&groups)).collect();
    if text.starts_with("http") {
        let parts = PATH_PART.captures_iter(text).filter_map(|groups| first_group(&groups));
        spans.extend(parts.filter(|part| looks_random(&text[part.clone()])));
    }
    let literal = spans.into_iter().filter(|span| !is_variable(&text[span.clone()]));
    found.extend(literal.map(|span| Credential { span, name: name.to_owned() }));
    without_overlaps(found)
}

/// Where [`find`] finds them.
pub fn credential_spans(name: &str, text: &str) -> Vec<Range<usize>> {
    find(name, text).into_iter().map(|credential| credential.span).collect()
}

/// Whether prose holds a credential that its shape alone gives away.
pub fn has_token_shape(text: &str) -> bool {
    SHAPES.captures_iter(text).any(|found| found.iter().last().flatten().is_some())
}

/// Of credentials that overlap, the one that starts first grows to cover the others.
pub(crate) fn without_overlaps(mut found: Vec<Credential>) -> Vec<Credential> {
    found.sort_by_key(|credential| credential.span.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.span.start < earlier.span.end;
        if overlaps {
            earlier.span.end = earlier.span.end.max(later.span.end);
        }
        overlaps
    });
    found
}

/// The name under which an argument stands: the flag before it.
pub fn flag_before<'a>(previous: Option<&'a str>, argument: &str) -> &'a str {
    let is_flag = |text: &&str| text.starts_with('-') && !text.contains('=') && !argument.starts_with("--");
    previous.filter(is_flag).unwrap_or_default()
}

/// Calls `visit` with the place, the name and the value of each text and number.
pub(crate) fn each_text(
    value: &mut Value,
    place: &str,
    name: &str,
    visit: &mut dyn FnMut(&str, &str, &mut Value),
) {
    match value {
        Value::Object(map) => {
            // Under a key such as `env_http_headers`, the values are names of variables.
            let holds_names = name.starts_with("env_");
            for (key, value) in map {
                each_text(value, &format!("{place}/{key}"), if holds_names { "" } else { key }, visit);
            }
        }
        Value::Array(items) => {
            let mut previous: Option<String> = None;
            for (index, item) in items.iter_mut().enumerate() {
                let text = item.as_str().map(str::to_owned);
                let name = flag_before(previous.as_deref(), text.as_deref().unwrap_or_default());
                each_text(item, &format!("{place}/{index}"), name, visit);
                previous = text;
            }
        }
        Value::String(_) | Value::Number(_) => visit(place, name, value),
        Value::Null | Value::Bool(_) => {}
    }
}

pub(crate) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

const PASSWORD_WORDS: [&str; 2] = ["PWD", "PW"];
/// These also name counts and lists of settings, as in `MAX_TOKENS`, so the value decides.
const DOUBTFUL_WORDS: [&str; 6] = ["KEYS", "TOKENS", "SECRETS", "CREDENTIAL", "SIG", "SIGNATURE"];

fn names_a_credential(name: &str) -> bool {
    mcpdeck_secrets::names_a_credential(name)
        || ends_in(name, &PASSWORD_WORDS)
        || ends_in(name, &DOUBTFUL_WORDS)
}

fn ends_in(name: &str, words: &[&str]) -> bool {
    let last = name.rsplit(|character: char| !character.is_ascii_alphabetic()).next().unwrap_or_default();
    words.iter().any(|word| word.eq_ignore_ascii_case(last))
}

fn is_credential(name: &str, value: &str, has_scheme: bool) -> bool {
    const ABOUT_ONE: [&str; 12] = [
        "MODE", "TYPE", "METHOD", "VAR", "NAME", "USER", "USERNAME", "HEADER", "HOST", "PROVIDER", "LIMIT",
        "ENABLED",
    ];
    const SWITCHES: [&str; 8] = ["true", "false", "yes", "no", "none", "off", "0", "1"];
    let name = name.to_ascii_uppercase();
    let is_address = value.starts_with("http://") || value.starts_with("https://");
    if is_variable(value) || (is_address && name.contains("WEBHOOK")) {
        return !is_variable(value);
    }
    // `PWD` alone may be the working directory.
    let is_folder = name == "PWD" && (value.starts_with('/') || value == "." || is_path(value));
    let is_password = name.contains("PASS") || (ends_in(&name, &PASSWORD_WORDS) && !is_folder);
    let is_mixed = value.contains(char::is_numeric) && value.contains(char::is_alphabetic);
    (mcpdeck_secrets::names_a_credential(&name)
        || (is_password && ends_in(&name, &PASSWORD_WORDS))
        || (is_mixed && ends_in(&name, &DOUBTFUL_WORDS)))
        && (has_scheme || !ends_in(&name, &ABOUT_ONE))
        && !name.starts_with("--NO-")
        && value.len() >= if is_password { 1 } else { SHORTEST_TOKEN }
        && !SWITCHES.contains(&value.to_lowercase().as_str())
        && !is_address
        && (is_password || !is_path(value))
}

fn is_variable(value: &str) -> bool {
    value.contains(VARIABLE_MARK) || (value.contains(['$', '{', '%']) && ONLY_VARIABLES.is_match(value))
}

/// A key in base64 may start with a slash too, but has no dot.
fn is_path(value: &str) -> bool {
    ["~/", "./", "../"].iter().any(|start| value.starts_with(start))
        || value.get(1..3) == Some(":\\")
        || (value.starts_with('/') && (value.contains('.') || Path::new(value).exists()))
}

/// Some services put the key into the path of the URL.
fn looks_random(text: &str) -> bool {
    let changes =
        text.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    let has_both_cases = text.contains(char::is_uppercase) && text.contains(char::is_lowercase);
    changes.count() >= 6 || (has_both_cases && !text.contains(['-', '_']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(name: &str, text: &'a str) -> Vec<&'a str> {
        find(name, text).into_iter().map(|credential| &text[credential.span]).collect()
    }

    #[test]
    fn finds_a_credential_wherever_people_put_one() {
        for (name, text) in [
            ("API_KEY", "s3cr3t-value"),
            ("Authorization", "Bearer s3cr3t-value"),
            ("--token", "s3cr3t-value"),
            ("", "--api-key=s3cr3t-value"),
            ("-e", "DB_PASSWORD=s3cr3t-value"),
            ("--header", "Authorization: Bearer s3cr3t-value"),
            ("url", "https://example.com/mcp?a=1&apiKey=s3cr3t-value&b=2"),
            ("DATABASE_URL", "postgres://me:s3cr3t-value@db/x"),
            ("CONNECTION", "Server=db;Password=s3cr3t-value;Port=1"),
            ("-c", "exec server --token s3cr3t-value --verbose"),
            ("-c", "TOKEN=s3cr3t-value exec server"),
            ("HEADERS", r#"{"Authorization": "Bearer s3cr3t-value", "Version": "2"}"#),
            ("TOKEN", "${TOKEN:-s3cr3t-value}"),
            ("", "Server=db;Uid=sa;Pwd=s3cr3t-value;"),
            ("--pwd", "s3cr3t-value"),
            ("DB_PW", "s3cr3t-value"),
            ("API_KEYS", "s3cr3t-value"),
            ("CLIENT_CREDENTIAL", "s3cr3t-value"),
            ("AUTH_HEADER", "Basic s3cr3t-value"),
            ("url", "https://example.com/mcp?sv=1&sig=s3cr3t-value"),
            ("", "me:s3cr3t-value@tcp(db:3306)/x"),
        ] {
            assert_eq!(found(name, text), ["s3cr3t-value"], "{text}");
        }
        for password in ["two words", "a,b&c", "/slash", "-dash", "{braces}"] {
            assert_eq!(found("CONNECTION", &format!("Server=db;Password={password};Port=1")), [password]);
        }
        assert_eq!(found("GH", "ghp_0123456789abcdefghij"), ["ghp_0123456789abcdefghij"]);
        assert_eq!(
            found("url", "https://x.example/s/a1b2c3d4e5f6a7b8c9d0e1f2/mcp"),
            ["a1b2c3d4e5f6a7b8c9d0e1f2"]
        );
    }

    #[test]
    fn leaves_other_settings() {
        for (name, text) in [
            ("USE_AUTH", "true"),
            ("AUTH_MODE", "browser"),
            ("AUTH_HEADER", "X-Api-Key"),
            ("MAX_TOKENS", "1000000"),
            ("SORT_KEYS", "name,date"),
            ("PWD", "/srv/project"),
            ("TOKEN", "${input:token}"),
            ("Authorization", "Bearer $API_KEY"),
            ("GOOGLE_APPLICATION_CREDENTIALS", "/keys/service.json"),
            ("AUTH_URL", "https://example.com/login"),
            ("-e", "TFE_TOKEN=${input:tfe_token}"),
            ("", "https://example.com/a-long-name-of-some-repository"),
        ] {
            assert!(found(name, text).is_empty(), "{text}");
        }
    }
}
