//! Alters a `requestState` so that it is still well-formed, and only a check of its integrity can tell.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use serde_json::Value;

/// The altered state, and whether it was readable data. Data only gains a member, so that a server
/// which accepts it still acts on what the user allowed.
pub(crate) fn alter(state: &str) -> (String, bool) {
    if let Some(altered) = with_extra_member(state.as_bytes()) {
        return (altered, true);
    }
    for part in state.split('.') {
        for engine in [STANDARD, URL_SAFE, STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
            if let Some(altered) = engine.decode(part).ok().and_then(|bytes| with_extra_member(&bytes)) {
                return (state.replacen(part, &engine.encode(altered), 1), true);
            }
        }
    }
    // The last character of base64 has spare bits, so one in the middle changes, and stays in its alphabet.
    let middle = state.floor_char_boundary(state.len() / 2);
    let Some(place) =
        state[middle..].find(|character: char| character.is_ascii_alphanumeric()).map(|place| middle + place)
    else {
        return (format!("{state}0"), false);
    };
    let other = if state.as_bytes()[place] == b'0' { "1" } else { "0" };
    (format!("{}{other}{}", &state[..place], &state[place + 1..]), false)
}

fn with_extra_member(text: &[u8]) -> Option<String> {
    let mut data: Value = serde_json::from_slice(text).ok()?;
    data.as_object_mut()?.insert("altered".to_owned(), true.into());
    Some(data.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readable_state_stays_readable_and_keeps_its_signature() {
        assert_eq!(alter(r#"{"id":1}"#), (r#"{"id":1,"altered":true}"#.to_owned(), true));
        let signed = |data: &str| format!("v1.{}.c2ln", STANDARD.encode(data));
        assert_eq!(alter(&signed(r#"{"id":1}"#)), (signed(r#"{"id":1,"altered":true}"#), true));
    }

    #[test]
    fn any_other_state_changes() {
        for state in ["", "0", "--", "abc0def", "状態"] {
            assert!(matches!(alter(state), (altered, false) if altered != state), "{state}");
        }
    }
}
