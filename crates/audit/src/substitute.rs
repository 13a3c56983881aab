//! `${name}` in a case's arguments.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r"\$\$\{|\$\{([^}]*)\}"));

/// A string that is one placeholder becomes the saved value, of whatever type. `$${` is a literal `${`.
pub(crate) fn fill(value: Value, saved: &BTreeMap<String, Value>) -> Result<Value, String> {
    let text = match value {
        Value::String(text) => text,
        Value::Array(values) => return values.into_iter().map(|value| fill(value, saved)).collect(),
        Value::Object(members) => {
            return members.into_iter().map(|(key, value)| Ok((key, fill(value, saved)?))).collect();
        }
        other => return Ok(other),
    };
    let (mut filled, mut from) = (String::new(), 0);
    for found in PLACEHOLDER.captures_iter(&text) {
        let whole = found.get_match();
        filled += &text[from..whole.start()];
        from = whole.end();
        match found.get(1).map(|name| saved.get(name.as_str())) {
            None => filled += "${",
            Some(None) => return Err(format!("uses {}, which no earlier case has saved", whole.as_str())),
            Some(Some(value)) if whole.len() == text.len() => return Ok(value.clone()),
            Some(Some(value)) => filled += &value.as_str().map_or_else(|| value.to_string(), str::to_owned),
        }
    }
    Ok((filled + &text[from..]).into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_whole_placeholder_keeps_its_type() {
        let saved = BTreeMap::from([("id".to_owned(), json!(7))]);
        let arguments = json!({ "id": "${id}", "tags": ["n${id}", "$${id}"] });
        assert_eq!(fill(arguments, &saved), Ok(json!({ "id": 7, "tags": ["n7", "${id}"] })));
        assert!(fill(json!("${other}"), &saved).unwrap_err().contains("${other}"));
    }
}
