//! Credentials that stand in `[export]` as plain text. They are redacted like any other, also for the window.

use mcpdeck_config::ExportSettings;
use mcpdeck_config::placeholder::{self, Part};
use mcpdeck_secrets::{MASK, Redactor, names_a_credential};
use url::Url;

/// Vendors give their headers any name, such as `x-honeycomb-team`. A shorter value is more likely a tenant's name.
const SHORTEST_GUESS: usize = 16;

fn is_credential(name: &str, value: &str) -> bool {
    names_a_credential(name) || value.len() >= SHORTEST_GUESS
}

pub(crate) fn learn(redactor: &Redactor, settings: &ExportSettings) {
    let is_literal = |text: &str| {
        placeholder::parse(text).is_ok_and(|parts| parts.iter().all(|part| matches!(part, Part::Text(_))))
    };
    let query = settings.endpoint.split_once('?').map_or("", |(_, query)| query);
    let named = (settings.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())))
        .chain(query.split('&').filter_map(|pair| pair.split_once('=')))
        .filter(|(name, value)| is_credential(name, value));
    let url = Url::parse(&settings.endpoint).ok();
    // The parser escapes the braces of a placeholder.
    let password = url.as_ref().and_then(Url::password).filter(|password| !password.contains("$%7B"));
    redactor.learn(named.map(|(_, value)| value).chain(password).filter(|value| is_literal(value)));
}

/// The settings as clients may see them.
pub fn redacted(mut settings: ExportSettings, redactor: &Redactor) -> ExportSettings {
    let texts = std::iter::once(&mut settings.endpoint);
    for text in texts.chain(settings.headers.values_mut()).chain(settings.resource.values_mut()) {
        *text = redactor.redact(text).into_owned();
    }
    settings
}

/// Where a client gives back what [`redacted`] showed it, the saved text stays.
pub fn restore_redacted(
    mut given: ExportSettings,
    saved: &ExportSettings,
    redactor: &Redactor,
) -> Result<ExportSettings, String> {
    let headers = given.headers.iter_mut().map(|(name, text)| (name.as_str(), text, saved.headers.get(name)));
    let resource =
        given.resource.iter_mut().map(|(name, text)| (name.as_str(), text, saved.resource.get(name)));
    let all = std::iter::once(("endpoint", &mut given.endpoint, Some(&saved.endpoint)))
        .chain(headers)
        .chain(resource);
    for (name, text, saved) in all.filter(|(_, text, _)| text.contains(MASK)) {
        let unchanged = saved.filter(|saved| redactor.redact(saved) == text.as_str());
        text.clone_from(
            unchanged.ok_or_else(|| format!("`{name}` still holds `{MASK}`; type its whole value"))?,
        );
    }
    Ok(given)
}
