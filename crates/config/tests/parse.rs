use std::path::Path;
use std::time::Duration;

use mcpdeck_config::{Config, ConfigFile, Isolation, Transport};

const CLEAN: &str = r#"version = 1

[limits]
max_message = "1 MiB"

[servers.github]
command = "npx"
args = ["-y", "some-server"]
env = { TOKEN = "${secret:token}", PORT = "8080" }
isolation = "shared"
idle_stop = "10m"

[servers."笔记 api"]
command = "python"
args = ["--port", "${port}"]
url = "http://127.0.0.1:${port}/mcp"
"#;

fn parse(text: &str) -> Config {
    Config::parse(text, Path::new("servers.toml")).unwrap()
}

fn error(text: &str) -> String {
    Config::parse(text, Path::new("servers.toml")).unwrap_err().to_string()
}

#[test]
fn reads_values_and_defaults() {
    let config = parse(CLEAN);
    let (github, api) = (&config.servers["github"], &config.servers["笔记 api"]);
    assert_eq!(config.limits.message_bytes(), 1 << 20);
    assert_eq!(
        (github.isolation, github.idle_stop.unwrap().0),
        (Isolation::Shared, Some(Duration::from_secs(600)))
    );
    assert_eq!(github.secret_keys(), ["token"].into());
    assert_eq!((api.transport(), api.enabled, api.timeout.0), (Transport::LocalHttp, true, None));
    assert_eq!(parse(""), Config::default());
}

#[test]
fn a_file_as_people_save_and_type_it_is_the_same_file() {
    let variants = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', " # why\n"),
        CLEAN.replace("\"]\nenv", "\",]\nenv").replace("\" }", "\", }"),
        CLEAN.replace("{ ", "{\n  ").replace(" }", "\n}"),
        CLEAN.replace("\"8080\"", "8080").replace(" = ", "\t=\t"),
        CLEAN.replace("version = 1", "").trim().to_owned(),
    ];
    for variant in variants {
        assert_eq!(parse(&variant), parse(CLEAN), "{variant}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        ("[servers.a]\ncommand = \"x\n", "servers.toml:2: "),
        ("[servers.a]\ncommand = \"x\"\n[servers.a]\n", "servers.toml:3: duplicate key"),
        (
            "\n[servers.a]\nargs = []\n",
            "servers.toml:2: server \"a\": it needs a `command`, a `url`, or both",
        ),
        (
            "[servers.a]\ncommand = \"x\"\nisolation = \"one\"",
            "servers.toml:3: unknown variant `one`, expected `per-connection` or `shared`",
        ),
        (
            "[servers.a]\ncommand = \"x\"\n\ntimeout = \"soon\"",
            "servers.toml:4: \"soon\" is not a length of time",
        ),
        (
            "[servers.a]\ncommand = \"x\"\nargs = [\"${port}\"]",
            "servers.toml:3: server \"a\": ${port} needs both",
        ),
        (
            "[servers.a]\nurl = \"https://a\"\n[servers.a.oauth]\nalgorithm = \"ES256\"",
            "servers.toml:3: server \"a\": `private_key` and",
        ),
        (
            "[servers.a]\ncommand = \"x\"\nurl = \"http://localhost:${port}\"",
            "servers.toml:3: server \"a\": the server must be told",
        ),
        ("version = \"1\"", "servers.toml:1: found text, expected a whole number"),
        ("[servers.a]\ncommand =\u{a0}\"x\"", "servers.toml:2: this line has U+00A0"),
        ("[servers.a]\ncommand = “x”", "servers.toml:2: this line has U+201C"),
        ("[limits]\nmax_message = 64", "servers.toml:2: `max_message` must be at least"),
        ("future = 1\nversion = 2", "servers.toml:2: this mcpdeck reads version 1 of the format, not 2"),
    ];
    for (text, expected) in cases {
        assert!(error(text).starts_with(expected), "{}", error(text));
    }
}

#[test]
fn an_error_does_not_repeat_what_may_be_a_credential() {
    for line in [
        "env = \"TOKEN=canary\"",
        "env = { TOKEN = canary }",
        "args = \"--key canary\"",
        "env = { TOKEN = [\"canary\"] }",
    ] {
        let error = error(&format!("[servers.a]\ncommand = \"x\"\n{line}\n"));
        assert!(error.starts_with("servers.toml:3: ") && !error.contains("canary"), "{error}");
    }
}

#[test]
fn another_encoding_is_refused_by_name() {
    let dir = tempfile::tempdir().unwrap();
    let file = ConfigFile::new(dir.path().join("servers.toml"));
    std::fs::write(
        file.path(),
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )
    .unwrap();
    assert_eq!(file.read().unwrap_err().cause, "the file is not UTF-8; save it as UTF-8");
}
