//! Import, sync and undo give back the exact bytes.

use std::fs;
use std::path::Path;

use mcpdeck_api::{HostAction, HostPlan};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::user::{IMPORT, SYNC, User};

/// Gives the import's plan, and all that was shown or stored on the way.
fn round_trip(host: &str, text: &str) -> (HostPlan, String) {
    let mut user = User::new(host, text);
    let imported = user.run(&IMPORT);
    let synced = user.run(&SYNC);
    let after = user.text();
    assert_eq!(after.starts_with('\u{feff}'), text.starts_with('\u{feff}'));
    if text.contains('\n') && !text.replace("\r\n", "").contains('\n') {
        assert!(!after.replace("\r\n", "").contains('\n'), "{after:?}");
    }
    assert!(user.run(&SYNC).files.is_empty(), "{after}");
    assert!(user.run(&IMPORT).files.is_empty(), "{after}");
    let written = format!("{after}{imported:?}{synced:?}{}", user.own_files());
    assert_eq!(synced.files.is_empty(), imported.files.is_empty(), "{synced:?}");
    if !synced.files.is_empty() {
        assert_eq!(user.run(&HostAction::Eject).files.len(), 1);
        assert!(!user.text().contains("/opt/bin/mcpdeck"));
        user.run(&HostAction::Undo);
        assert_eq!(user.text(), after);
        user.run(&HostAction::Undo);
    }
    assert_eq!(user.text(), text);
    user.run(&HostAction::Undo);
    assert!(!user.paths.config_file().exists());
    (imported, written)
}

#[test]
fn real_files_come_back_exactly_however_they_were_saved() {
    const SERVERS: &str = "amp--1=1 claude-code--1=2 claude-code--2=4 claude-desktop--1=2 cline--1=1 codex--1=5 \
        codex--2=3 continue--1=3 copilot-cli--1=2 cursor--1=1 cursor--2=6 gemini-cli--1=3 junie--1=1 kilo--1=7 \
        kiro--1=1 lmstudio--1=3 opencode--1=3 roo--1=4 vscode--1=2 vscode--2=9 vscode--3=2 windsurf--1=9 zed--1=0 zed--2=5";
    let Ok(samples) =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/host-samples"))
    else {
        // Not through `eprintln!`, which the test runner would hide.
        return std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipped: there is no ../shared/host-samples\n",
        )
        .unwrap();
    };
    for path in samples.map(|sample| sample.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let Some((host, _)) = stem.split_once("--") else { continue };
        let mut text = fs::read_to_string(&path).unwrap();
        if stem == "goose--1" {
            let error = User::new(host, &text).prepare(&IMPORT).err().unwrap();
            assert!(error.message.contains("duplicate key \"pdfreader\""), "{error}");
            text = text.replacen("  pdfreader:", "  pdf:", 1);
        }
        let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let other_ways =
            [format!("\u{feff}{}", plain.replace('\n', "\r\n")), plain.trim_end().replacen('\n', "\r\n", 3)];
        let (plan, _) = round_trip(host, &text);
        let count = format!("{stem}={}", plan.servers.len());
        assert!(SERVERS.split(' ').chain(["goose--1=5"]).any(|known| known == count), "{count}");
        for text in other_ways {
            let launches = |plan: &HostPlan| {
                json!(
                    plan.servers
                        .iter()
                        .map(|s| json!([s.name, s.command, s.args, s.env, s.url]))
                        .collect::<Vec<_>>()
                )
            };
            assert_eq!(launches(&round_trip(host, &text).0), launches(&plan), "{stem}");
        }
    }
}

type Server = (String, Vec<String>, String);

fn file_of(host: &str, servers: &[Server], indent: &str) -> String {
    let entries = servers.iter().enumerate().map(|(index, (name, args, token))| {
        let (name, args, token) = (json!(format!("{name}{index}")), json!(args), json!(format!("canary-{token}")));
        let command = format!("\"run{index}\"");
        match host {
            "codex" => format!("# Über {index}\n[mcp_servers.{name}]\ncommand = {command}\nargs = {args} # why\n\n[mcp_servers.{name}.env]\nAPI_TOKEN = {token}\n"),
            "goose" => format!("  # Über {index}\n  {name}:\n    cmd: {command}\n    args: {args}\n    envs:\n      API_TOKEN: {token}\n    timeout: 300 # why\n"),
            "continue" => format!("# Über {index}\n- name: {name}\n  command: {command}\n  args: {args}\n  env:\n    API_TOKEN: {token}\n"),
            _ => format!("{indent}// Über {index}\n{indent}{name}: {{\"command\": {command},\n{indent}{indent}\"args\": {args}, \"env\": {{\"API_TOKEN\": {token}}}}},\n"),
        }
    });
    let entries: String = entries.collect();
    match host {
        "codex" => format!("a.x = 1\nb = 2\na.y = 3\n{entries}[other]\n"),
        "goose" => format!("extensions:\n{entries}other: 1.10\n"),
        "continue" => format!("name: mine\nmcpServers:\n{entries}"),
        _ => format!("{{\"n\": 1.10, \"context_servers\": {{\n{entries}}}}}\n"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 20, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_file_comes_back_exactly_and_no_token_gets_out(
        host in prop::sample::select(&["zed", "codex", "goose", "continue"][..]),
        servers in prop::collection::vec(
            ("[a-z笔é][a-z /.笔]{0,5}", prop::collection::vec(r#"[a-z ${}"\\é#:-]{0,6}"#, 0..3), r#"[a-z0-9${}"\\/é']{4,10}"#),
            1..4,
        ),
        indent in prop::sample::select(&["  ", "\t", "    "][..]),
        (mark, line_end) in (prop::sample::select(&["", "\u{feff}"][..]), prop::sample::select(&["\n", "\r\n"][..])),
    ) {
        let text = format!("{mark}{}", file_of(host, &servers, indent).replace('\n', line_end));
        let (plan, written) = round_trip(host, &text);
        prop_assert_eq!(plan.servers.len(), servers.len());
        prop_assert!(!written.contains("canary-"), "{}", written);
    }
}
