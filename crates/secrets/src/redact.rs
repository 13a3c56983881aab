use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use parking_lot::{Mutex, RwLock};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub const MASK: &str = "[redacted]";
/// Masking a shorter value would mangle every log, and show the value by where it strikes.
const SHORTEST_VALUE: usize = 4;
const SHORTEST_LINE: usize = 8;
const MAX_VALUES: usize = 2048;
const MAX_SHORT_LIVED: usize = 128;

/// Knows every secret value that the daemon has handled, and masks it in text.
#[derive(Default)]
pub struct Redactor {
    values: Mutex<Values>,
    matcher: RwLock<Option<Arc<Matcher>>>,
}

/// Each least recently used first.
#[derive(Default)]
struct Values {
    lasting: VecDeque<String>,
    short_lived: VecDeque<String>,
}

struct Matcher {
    forms: Vec<String>,
    automaton: AhoCorasick,
}

impl Redactor {
    pub fn learn<'a>(&self, new_values: impl IntoIterator<Item = &'a str>) {
        let mut values = self.values.lock();
        if add(&mut values.lasting, new_values, MAX_VALUES) {
            self.rebuild(&values);
        }
    }

    /// For tokens that are replaced every hour, which must neither pile up nor push the others out.
    pub fn learn_short_lived(&self, value: &str) {
        let mut values = self.values.lock();
        if add(&mut values.short_lived, [value], MAX_SHORT_LIVED) {
            self.rebuild(&values);
        }
    }

    /// For a helper process of our own, which must redact as we do.
    pub fn values(&self) -> Vec<String> {
        let values = self.values.lock();
        values.lasting.iter().chain(&values.short_lived).cloned().collect()
    }

    fn rebuild(&self, values: &Values) {
        let mut forms: Vec<String> =
            values.lasting.iter().chain(&values.short_lived).flat_map(|value| forms_of(value)).collect();
        forms.sort_unstable();
        forms.dedup();
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&forms);
        let automaton = automaton.or_else(|_| AhoCorasick::new(&forms)).expect("the values are bounded");
        *self.matcher.write() = Some(Arc::new(Matcher { forms, automaton }));
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let spans = self.spans(text.as_bytes());
        if spans.is_empty() {
            return text.into();
        }
        let mut redacted = String::with_capacity(text.len());
        let mut from = 0;
        for (start, end) in spans {
            redacted.extend([&text[from..start], MASK]);
            from = end;
        }
        (redacted + &text[from..]).into()
    }

    /// How much of an unfinished text can be redacted now: a value must not be cut in two.
    pub fn settled_length(&self, text: &[u8]) -> usize {
        let Some(matcher) = self.matcher.read().clone() else { return text.len() };
        let unfinished_start = |form: &String| {
            let earliest = text.len().saturating_sub(form.len() - 1);
            (earliest..text.len()).find(|&start| form.as_bytes().starts_with(&text[start..]))
        };
        let cut = matcher.forms.iter().filter_map(unfinished_start).min().unwrap_or(text.len());
        self.spans(text)
            .into_iter()
            .find(|&(start, end)| start < cut && cut < end)
            .map_or(cut, |(start, _)| start)
    }

    /// Where values stand, with overlapping ones merged so that no part of either shows.
    fn spans(&self, text: &[u8]) -> Vec<(usize, usize)> {
        let Some(matcher) = self.matcher.read().clone() else { return Vec::new() };
        let mut spans: Vec<(usize, usize)> = Vec::new();
        for found in matcher.automaton.find_overlapping_iter(text) {
            let mut start = found.start();
            while let Some((earlier_start, _)) = spans.pop_if(|(_, end)| *end > start) {
                start = start.min(earlier_start);
            }
            spans.push((start, found.end()));
        }
        spans
    }
}

/// Whether any value was new.
fn add<'a>(
    values: &mut VecDeque<String>,
    new_values: impl IntoIterator<Item = &'a str>,
    limit: usize,
) -> bool {
    let mut grew = false;
    for value in new_values.into_iter().map(str::trim).filter(|value| value.len() >= SHORTEST_VALUE) {
        let known = values.iter().position(|known| known == value).and_then(|index| values.remove(index));
        grew |= known.is_none();
        values.push_back(value.to_owned());
        if values.len() > limit {
            values.pop_front();
        }
    }
    grew
}

/// The value as programs print it: plain, in JSON, in a URL, in base64, and line by line.
fn forms_of(value: &str) -> Vec<String> {
    const RFC_3986: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    const JAVASCRIPT: &AsciiSet = &RFC_3986.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');
    let quoted = serde_json::Value::from(value).to_string();
    let in_json = &quoted[1..quoted.len() - 1];
    let in_ascii_json = in_json.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    let in_url = utf8_percent_encode(value, RFC_3986).to_string();
    let mut forms = vec![
        value.to_owned(),
        in_json.to_owned(),
        in_ascii_json.collect(),
        in_url.replace("%20", "+"),
        in_url,
        utf8_percent_encode(value, JAVASCRIPT).to_string(),
        STANDARD_NO_PAD.encode(value),
    ];
    let token_alone = value.strip_prefix("Bearer ").or(value.strip_prefix("Basic "));
    let url_password =
        value.split_once("://").and_then(|(_, rest)| Some(rest.rsplit_once('@')?.0.split_once(':')?.1));
    forms.extend(token_alone.or(url_password).filter(|part| part.len() >= SHORTEST_VALUE).map(str::to_owned));
    forms.extend(value.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_LINE).map(str::to_owned));
    forms
}

/// Whether a variable, header or flag of this name is likely to hold a credential.
pub fn names_a_credential(name: &str) -> bool {
    const ENDINGS: [&str; 9] = [
        "TOKEN",
        "SECRET",
        "KEY",
        "PASSWORD",
        "PASSWD",
        "PASSPHRASE",
        "CREDENTIALS",
        "AUTHORIZATION",
        "COOKIE",
    ];
    const WORDS: [&str; 5] = ["PAT", "PASS", "AUTH", "DSN", "JWT"];
    let name = name.to_ascii_uppercase();
    let words: Vec<&str> = name.split(|character: char| !character.is_ascii_alphabetic()).collect();
    let is_a_place = matches!(words.last(), Some(&("FILE" | "PATH" | "DIR" | "SOCK")));
    !is_a_place
        && words
            .iter()
            .any(|word| WORDS.contains(word) || ENDINGS.iter().any(|ending| word.ends_with(ending)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn knowing(values: &[&str]) -> Redactor {
        let redactor = Redactor::default();
        redactor.learn(values.iter().copied());
        redactor
    }

    #[test]
    fn masks_each_form_in_which_a_program_prints_a_value() {
        let redactor = knowing(&["p\"ss wörd/1"]);
        for printed in [
            "p\"ss wörd/1",
            r#"p\"ss wörd/1"#,
            r#"p\"ss w\u00f6rd/1"#,
            "p%22ss+w%C3%B6rd%2F1",
            "cCJzcyB3w7ZyZC8x",
        ] {
            assert_eq!(redactor.redact(&format!("<{printed}>")), "<[redacted]>");
        }
    }

    #[test]
    fn masks_the_parts_of_a_value_that_are_printed_alone() {
        let redactor =
            knowing(&["BEGIN\nfirst-line-of-key\nEND", "postgres://me:hunter2@db/x", "Bearer abcdef"]);
        assert_eq!(
            redactor.redact("first-line-of-key hunter2 abcdef END"),
            "[redacted] [redacted] [redacted] END"
        );
    }

    #[test]
    fn overlapping_values_leave_nothing_of_either() {
        assert_eq!(knowing(&["abcdef", "defghi", "cdef"]).redact("-abcdefghi-"), "-[redacted]-");
    }

    #[test]
    fn tells_credentials_from_other_settings_by_name() {
        for name in ["GITHUB_TOKEN", "x-api-key", "--apiKey", "Authorization", "PGPASSWORD", "GH_PAT"] {
            assert!(names_a_credential(name), "{name}");
        }
        for name in
            ["PATH", "SSH_AUTH_SOCK", "XAUTHORITY", "TOKEN_FILE", "KEYBOARD_LAYOUT", "GIT_AUTHOR_NAME"]
        {
            assert!(!names_a_credential(name), "{name}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_stream_cut_anywhere_hides_the_same_bytes(pieces in prop::collection::vec("[xy-]{0,6}", 0..12)) {
            let redactor = knowing(&["xyxyy", "yyxx"]);
            let (mut held, mut written) = (String::new(), String::new());
            for piece in &pieces {
                held += piece;
                let settled: String = held.drain(..redactor.settled_length(held.as_bytes())).collect();
                written += &redactor.redact(&settled);
            }
            written += &redactor.redact(&held);
            prop_assert_eq!(written.replace(MASK, ""), redactor.redact(&pieces.concat()).replace(MASK, ""));
        }
    }
}
