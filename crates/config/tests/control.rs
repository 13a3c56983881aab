mod support;

use std::path::Path;

use mcpdeck_config::{Action, Config, ConfigFile, Hints, Rule, ToolCall, rule_on};
use proptest::prelude::*;
use proptest::test_runner::{Config as Runs, RngSeed};
use support::edited;

const MINE: &str = r#"version = 1

# nothing is deleted
[[policy]]
tool = '^delete_'  # any server
action = "deny"

[servers.files]
command = "a"

# writes are reviewed
[[policy]]
action = "review"
[policy.annotations]
readOnlyHint = false

# for the office
[profiles.work]
servers = ["files"]  # more to come
"#;

fn rule(text: &str) -> Rule {
    Config::parse(&format!("policy = [{{ {text} }}]"), Path::new("")).unwrap().policy.remove(0)
}

#[test]
fn rules_keep_their_comments_when_they_move() {
    let swap = |file: &ConfigFile, Config { policy, .. }| {
        file.replace_rules(&policy, &[policy[1].clone(), policy[0].clone()]).unwrap();
    };
    let swapped = edited(MINE, swap);
    assert!(swapped.starts_with(
        "version = 1\n\n# writes are reviewed\n[[policy]]\naction = \"review\"\n[policy.annotations]\n"
    ));
    assert_eq!(edited(&swapped, swap), MINE);
}

#[test]
fn a_rule_is_added_and_removed_without_a_trace_in_any_file() {
    let windows = format!("\u{feff}{}", MINE.replace('\n', "\r\n"));
    for text in [MINE, &windows, "version = 1\n"] {
        let count = Config::parse(text, Path::new("")).unwrap().policy.len();
        for place in 0..=count {
            let added = edited(text, |file, Config { policy, .. }| {
                let mut new = policy.clone();
                new.insert(place, rule(r#"action = "allow", rate = "5/min""#));
                file.replace_rules(&policy, &new).unwrap();
            });
            assert!(added.contains("rate = \"5/1m\""));
            let removed = edited(&added, |file, Config { policy, .. }| {
                file.replace_rules(&policy, &[&policy[..place], &policy[place + 1..]].concat()).unwrap();
            });
            let sorted_lines = |text: &str| {
                let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
                lines.sort();
                lines
            };
            assert_eq!(sorted_lines(&removed), sorted_lines(text));
        }
    }
}

#[test]
fn rules_that_changed_meanwhile_are_left_alone() {
    assert_eq!(
        edited(MINE, |file, _| assert!(file.replace_rules(&[], &[rule(r#"action = "deny""#)]).is_err())),
        MINE
    );
}

#[test]
fn a_profile_is_edited_in_place() {
    let more = edited(MINE, |file, _| {
        file.change_profile("work", false, |profile| profile.servers.push("b".into())).unwrap()
    });
    assert_eq!(more, MINE.replace(r#"["files"]"#, r#"["files", "b"]"#));
    let added =
        edited(MINE, |file, _| file.change_profile("home", true, |profile| profile.search = true).unwrap());
    assert_eq!(added, format!("{MINE}\n[profiles.home]\nsearch = true\n"));
    assert_eq!(edited(&added, |file, _| file.remove_profile("home").unwrap()), MINE);
}

#[test]
fn comments_stay_with_what_they_are_about() {
    let text = "[servers.a]\ncommand = 'a'\n# hosts = []\n\n# === RULES\n\n# the first\n[[policy]]\naction = 'deny'  # for now\n\n\
        [profiles.p]\nservers = [\n  'a',  # one\n  'b',  # two\n  'c'  # three\n]\n";
    let removed = edited(text, |file, config| file.replace_rules(&config.policy, &[]).unwrap());
    assert_eq!(removed, text.replace("\n# the first\n[[policy]]\naction = 'deny'  # for now\n", ""));
    let changed =
        edited(text, |file, config| file.replace_rules(&config.policy, &[rule("action = 'allow'")]).unwrap());
    assert_eq!(changed, text.replace("'deny'", "\"allow\""));

    let with = |servers: &[&str]| {
        let servers = servers.iter().map(|name| (*name).to_owned()).collect();
        let text = edited(text, |file, _| {
            file.change_profile("p", false, |profile| profile.servers = servers).unwrap()
        });
        text.split_once("servers = ").unwrap().1.to_owned()
    };
    assert_eq!(with(&["a", "c", "d"]), "[\n  'a',  # one\n  'c',  # three\n  \"d\",\n]\n");
    assert_eq!(with(&["b"]), "[\n  'b',  # two\n]\n");
}

fn any_hints() -> impl Strategy<Value = Hints> {
    any::<[Option<bool>; 4]>().prop_map(
        |[read_only_hint, destructive_hint, idempotent_hint, open_world_hint]| Hints {
            read_only_hint,
            destructive_hint,
            idempotent_hint,
            open_world_hint,
        },
    )
}

proptest! {
    #![proptest_config(Runs { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn no_hint_loosens_what_the_other_rules_ask(
        drawn in prop::collection::vec((0..3_usize, any::<bool>(), prop::option::of(any_hints())), 0..6),
        hints in any_hints(),
    ) {
        let base = rule(r#"action = "allow""#);
        let to_rule = |(action, is_for_other, annotations): (usize, bool, _)| Rule {
            action: [Action::Allow, Action::Review, Action::Deny][action],
            server: is_for_other.then(|| "other".to_owned()),
            annotations,
            ..base.clone()
        };
        let rules: Vec<Rule> = drawn.into_iter().map(to_rule).collect();
        let call = ToolCall { server: "files", profile: None, tool: "write", hints: None };
        let (plain, hinted) = (rule_on(&rules, &call), rule_on(&rules, &ToolCall { hints: Some(hints), ..call }));
        prop_assert!(hinted.action >= plain.action);
        prop_assert!(plain.applying.iter().all(|place| hinted.applying.contains(place)));
    }
}
