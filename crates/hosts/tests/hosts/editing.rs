//! What an edit changes, and what it leaves.

use std::fs;

use mcpdeck_api::HostAction;

use crate::user::{IMPORT, SYNC, User};

const ONE_SERVER: &str = "[servers.a]\ncommand = \"x\"\n";

#[test]
fn every_host_gets_a_first_entry_and_loses_it_again() {
    for host in mcpdeck_hosts::catalog(&Default::default()) {
        let mut user = User::new(&host.name, "");
        fs::write(user.paths.config_file(), ONE_SERVER).unwrap();
        user.run(&SYNC);
        assert!(user.text().contains("/opt/bin/mcpdeck"), "{}", host.name);
        fs::write(user.paths.config_file(), "[servers.b]\ncommand = \"x\"\n[servers.c]\ncommand = \"x\"\n")
            .unwrap();
        user.run(&SYNC);
        assert_eq!(user.text().matches("/opt/bin/mcpdeck").count(), 2, "{}", user.text());
        for config in ["", ONE_SERVER] {
            fs::write(user.paths.config_file(), config).unwrap();
            user.run(&SYNC);
            assert_eq!(user.text().contains("mcpdeck"), !config.is_empty(), "{}", user.text());
        }
        (0..4).for_each(|_| drop(user.run(&HostAction::Undo)));
        assert_eq!(user.text(), "", "{}", host.name);
    }
}

#[test]
fn only_our_lines_change() {
    for (host, before) in [
        (
            "zed",
            "// top\n{\n\t\"n\": 1.10,\n\t\"context_servers\": {\n\t\t// mine\n\t\t\"a\": {\n\t\t\t\"command\": \"OLD\",\n\t\t\t\"args\": [\"OLD\"],\n\t\t\t\"timeout\": 5, // slow\n\t\t},\n\t},\n}\n",
        ),
        (
            "codex",
            "a.x = 1\nb = 2\na.y = 3\n\n# mine\n[mcp_servers.a]\ncommand = 'OLD'\nargs = ['OLD']\ntool_timeout_sec = 5 # slow\n\n[z]\n",
        ),
        (
            "goose",
            "# top\nextensions:\n  a:\n    args:\n    - OLD\n    cmd: OLD\n    timeout:   5 # slow\n\n  # next\n  b: {type: builtin}\nz: 'x'\n",
        ),
        (
            "continue",
            "mcpServers:\n  # mine\n  - name: a\n    command: OLD\n    args:\n      - OLD\n\n  # next\n  - uses: some/block\nz: 1\n",
        ),
    ] {
        let mut user = User::new(host, before);
        user.run(&IMPORT);
        user.run(&SYNC);
        let after = user.text();
        let mut lines = after.lines();
        for kept in before.lines().filter(|line| !line.contains("OLD") && line.trim() != "args:") {
            assert!(lines.any(|line| line == kept), "{kept:?} in\n{after}");
        }
        assert!(!after.contains("OLD"), "{after}");
    }
}

#[test]
fn a_file_that_its_host_wrote_meanwhile_is_read_again() {
    let mut user = User::new("cursor", "{\n  \"n\": 1\n}\n");
    fs::write(user.paths.config_file(), ONE_SERVER).unwrap();
    let prepared = user.prepare(&SYNC).unwrap();
    fs::write(&user.file, "{\n  \"n\": 2\n}\n").unwrap();
    prepared.commit().unwrap();
    assert!(user.text().contains("\"n\": 2") && user.text().contains("connect"));
    user.run(&HostAction::Undo);
    assert_eq!(user.text(), "{\n  \"n\": 2\n}\n");
}

#[test]
fn credentials_that_stay_or_stand_in_comments_reach_no_backup() {
    let text = r#"{
  "apiKey": "canary-of-the-host",
  "mcpServers": {
    // "old": { "args": ["--token", "canary-in-a-flag"], "env": { "TOKEN": "canary-in-a-comment" } },
    "a": { "command": "x", "args": ["server-postgres"], "env": { "DB_PASSWORD": "postgres", "PIN_SECRET": 31415926 } }
  }
}"#;
    let mut user = User::new("cursor", text);
    let shown = format!("{:?}{:?}{}", user.run(&IMPORT), user.run(&SYNC), user.own_files());
    assert!(!shown.contains("canary") && !shown.contains("31415926"), "{shown}");
    user.run(&HostAction::Undo);
    assert_eq!(user.text(), text);

    user.run(&SYNC);
    user.secrets.insert("a-db-password".into(), "rotated".into());
    user.run(&HostAction::Undo);
    assert!(user.text().contains("server-postgres") && user.text().contains("rotated"), "{}", user.text());
}

#[test]
fn a_credential_in_an_unusual_spelling_is_still_kept_out() {
    let text = r#"{"mcpServers": {"a": {"command": "x", "env": {"TOKEN": "canary-\u0061bc"}}}}"#;
    let mut user = User::new("cursor", text);
    let shown = format!("{:?}{:?}{}", user.run(&IMPORT), user.run(&SYNC), user.own_files());
    assert!(!shown.contains("canary"), "{shown}");
    user.run(&HostAction::Undo);
    assert_eq!(user.text(), text);
}

#[test]
fn backups_are_bounded() {
    let mut user = User::new("cursor", "");
    for number in 0..23 {
        fs::write(user.paths.config_file(), format!("[servers.s{number}]\ncommand = \"x\"\n")).unwrap();
        user.run(&SYNC);
    }
    assert_eq!(fs::read_dir(user.paths.backups_dir()).unwrap().count(), 20);
}

#[test]
fn undo_is_exact_when_a_short_dropped_value_also_stays_in_the_file() {
    let text = r#"{"mcpServers": {"a": {"command": "x", "cwd": "sub", "env": {"PASSWORD": "$short"}}}}"#;
    let mut user = User::new("gemini-cli", text);
    for action in [IMPORT, SYNC, HostAction::Undo] {
        user.run(&action);
    }
    assert_eq!(user.text(), text);
}

#[test]
fn a_nested_working_directory_is_imported() {
    let text = r#"{"mcpServers": {"a": {"transport": {"type": "stdio", "command": "x", "cwd": "/srv"}}}}"#;
    assert_eq!(User::new("cline", text).run(&IMPORT).servers[0].cwd.as_deref(), Some("/srv"));
}

#[test]
fn a_secret_of_several_lines_is_ejected_into_a_file_with_other_line_ends() {
    let mut user = User::new("codex", "model = \"m\"\r\n");
    fs::write(user.paths.config_file(), format!("{ONE_SERVER}env = {{ KEY = \"${{secret:k}}\" }}\n"))
        .unwrap();
    user.secrets.insert("k".into(), "canary one\ncanary two\n".into());
    let shown = format!("{:?}{:?}{}", user.run(&SYNC), user.run(&HostAction::Eject), user.own_files());
    assert!(user.text().contains(r#"KEY = "canary one\ncanary two\n""#), "{}", user.text());
    assert!(!shown.contains("canary"), "{shown}");
}

#[test]
fn eject_names_the_older_transport() {
    for (host, path, kind) in [
        ("claude-code", "sse", "sse"),
        ("claude-code", "mcp", "http"),
        ("cline", "sse?v=1", "sse"),
        ("opencode", "sse", "remote"),
    ] {
        let mut user = User::new(host, "");
        fs::write(user.paths.config_file(), format!("[servers.a]\nurl = \"http://localhost:1/{path}\"\n"))
            .unwrap();
        user.run(&SYNC);
        user.run(&HostAction::Eject);
        assert!(user.text().contains(&format!("\"type\": \"{kind}\"")), "{}", user.text());
    }
}

#[test]
fn a_key_of_several_lines_is_kept_out_and_comes_back_exactly() {
    let key = "|\n        -----BEGIN KEY-----\n        canary0123456789\n        canary=\n        -----END KEY-----";
    let text =
        format!("extensions:\n  a:\n    cmd: x\n    envs:\n      PRIVATE_KEY: {key}\n      V: '1' # mine\n");
    for text in [text.clone(), text.replace('\n', "\r\n"), format!("{text}# OLD_TOKEN: canary-of-old\n")] {
        let mut user = User::new("goose", &text);
        let shown = format!("{:?}{:?}{}", user.run(&IMPORT), user.run(&SYNC), user.own_files());
        assert!(!shown.contains("canary"), "{shown}");
        user.run(&HostAction::Undo);
        assert_eq!(user.text(), text);
    }
}

#[test]
fn a_credential_in_a_comment_does_not_hide_that_another_was_missed() {
    let text = "extensions:\n  a:\n    cmd: x\n    envs:\n      TOKEN: >-\n        canary one\n        canary two\n# OLD_TOKEN: of-old-times\n";
    let mut user = User::new("goose", text);
    let shown = format!("{:?}{:?}{}", user.run(&IMPORT), user.run(&SYNC), user.own_files());
    assert!(!shown.contains("canary"), "{shown}");
}

#[test]
fn a_number_that_would_change_its_spelling_keeps_its_server_direct() {
    for number in ["1.10", "007"] {
        let text = format!("extensions:\n  a:\n    type: stdio\n    cmd: x\n    args: [{number}]\n");
        let mut user = User::new("goose", &text);
        let plan = serde_json::json!(user.run(&IMPORT)).to_string();
        assert!(plan.contains("put it in quotes") && !user.paths.config_file().exists(), "{plan}");
    }
}
