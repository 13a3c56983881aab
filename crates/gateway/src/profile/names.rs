//! How a server's names, URIs and task ids appear in a profile. Each says by itself whose it is.

use sha2::{Digest, Sha256};

/// Hosts allow 64 characters, and some put `mcp__PROFILE__` in front.
const ROOM_WITH_PROFILE: usize = 64 - "mcp____".len();
const LEAST_ROOM: usize = 40;
const URI_MARK: &str = "mcpdeck.";
/// Hosts know these by their scheme, so the mark goes behind it.
const KEPT_SCHEMES: [&str; 2] = ["ui://", "skill://"];

/// `PREFIX__name`, or for one that does not fit hosts `PREFIX_HASH_stem`. No prefix has an underscore.
pub(super) fn name_in(profile: &str, prefix: &str, name: &str) -> String {
    let room = ROOM_WITH_PROFILE.saturating_sub(profile.len()).max(LEAST_ROOM);
    let fits = |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    let plain = format!("{prefix}__{name}");
    if plain.len() <= room && name.chars().all(fits) {
        return plain;
    }
    let stem: String = name.chars().map(|character| if fits(character) { character } else { '_' }).collect();
    let mut altered = format!("{prefix}_{}_{stem}", hex::encode(&Sha256::digest(name)[..4]));
    altered.truncate(room);
    altered
}

/// The prefix, and the server's own name unless that was altered.
pub(super) fn split_name(listed: &str) -> Option<(&str, Option<&str>)> {
    listed.split_once('_').map(|(prefix, rest)| (prefix, rest.strip_prefix('_')))
}

/// Also for a template.
pub(super) fn uri_in(prefix: &str, uri: &str) -> String {
    match KEPT_SCHEMES.iter().find_map(|scheme| Some((scheme, uri.strip_prefix(scheme)?))) {
        Some((scheme, rest)) => format!("{scheme}{URI_MARK}{prefix}/{rest}"),
        None => format!("{URI_MARK}{prefix}+{uri}"),
    }
}

pub(super) fn split_uri(listed: &str) -> Option<(&str, String)> {
    match KEPT_SCHEMES.iter().find_map(|scheme| Some((scheme, listed.strip_prefix(scheme)?))) {
        Some((scheme, rest)) => {
            let (prefix, rest) = rest.strip_prefix(URI_MARK)?.split_once('/')?;
            Some((prefix, format!("{scheme}{rest}")))
        }
        None => listed.strip_prefix(URI_MARK)?.split_once('+').map(|(prefix, uri)| (prefix, uri.to_owned())),
    }
}

/// It needs no table, so it outlasts the daemon, and is as hard to guess as the server's own.
pub(super) fn task_in(prefix: &str, id: &str) -> String {
    format!("{prefix}.{id}")
}

pub(super) fn split_task(listed: &str) -> Option<(&str, &str)> {
    listed.split_once('.')
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use mcpdeck_config::prefix_of;

    use super::*;

    #[test]
    fn names_fit_hosts_and_never_collide() {
        let long = "x".repeat(200);
        let words = [
            "a",
            "a_",
            "_a",
            "a__b",
            "b",
            "a-b",
            "a--b",
            "a b",
            "a.b",
            "A",
            "笔记",
            "1",
            "",
            &long,
            &long[1..],
        ];
        let mut seen = HashSet::new();
        for (server, tool) in words.iter().flat_map(|server| words.iter().map(move |tool| (server, tool))) {
            let prefix = prefix_of(server);
            let name = name_in("work", &prefix, tool);
            assert!(format!("mcp__work__{name}").len() <= 64, "{name}");
            assert!(name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)), "{name}");
            let (found, own) = split_name(&name).unwrap();
            assert!(found == prefix && own.is_none_or(|own| own == *tool), "{name}");
            assert!(seen.insert(name), "{server:?} {tool:?}");
        }
        assert_eq!(name_in("work", &prefix_of("github"), "create_issue"), "github__create_issue");
        assert_eq!(name_in("work", &prefix_of("My Notes"), "a.b"), "my-notes--cc21be_2e7336dc_a_b");
    }

    #[test]
    fn a_uri_comes_back_as_it_was() {
        for uri in [
            "file:///a+b",
            "ui://board/main",
            "skill://triage/SKILL.md",
            "urn:x",
            "{+uri}",
            "ui://mcpdeck.a/b",
        ] {
            assert_eq!(split_uri(&uri_in("notes", uri)), Some(("notes", uri.to_owned())));
        }
        assert_eq!(uri_in("notes", "ui://board"), "ui://mcpdeck.notes/board");
        assert_eq!(split_uri("ui://notes/board"), None);
    }
}
