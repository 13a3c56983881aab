use std::fs;
use std::path::Path;

use mcpdeck_config::{Config, ConfigFile, ExportSettings, Signal};

const ENDPOINT: &str = "endpoint = 'http://127.0.0.1:4318'";

fn edited(text: &str, change: impl FnOnce(&mut ExportSettings)) -> String {
    let dir = tempfile::tempdir().unwrap();
    let file = ConfigFile::new(dir.path().join("servers.toml"));
    fs::write(file.path(), text).unwrap();
    let mut settings = Config::parse(text, file.path()).unwrap().export.unwrap_or_default();
    change(&mut settings);
    file.set_export(&settings).unwrap();
    fs::read_to_string(file.path()).unwrap()
}

#[test]
fn a_mistake_is_told_with_its_line_and_the_way_out() {
    let mistakes = [
        ("", 1, "must be an http://"),
        ("endpoint = 'localhost:4318'", 2, "must be an http://"),
        ("endpoint = 'http://a/v1/traces/'", 2, "leave `/v1/traces` out"),
        ("ENDPOINT\nsignals = []", 3, "\"traces\", \"metrics\" or both"),
        ("ENDPOINT\nsignals = ['logs']", 3, "expected `traces` or `metrics`"),
        ("ENDPOINT\ninterval = 'never'", 3, "from \"1s\" to \"1h\""),
        ("ENDPOINT\ninterval = '10ms'", 3, "from \"1s\" to \"1h\""),
        ("ENDPOINT\nheaders = { 'Authorization: Bearer hunter2' = '' }", 3, "a header's name"),
        ("ENDPOINT\nheaders = { Content-Type = 'a' }", 3, "sets the header"),
        ("ENDPOINT\nheaders = { a = '${TOKEN}' }", 3, "${env:NAME}"),
        ("ENDPOINT\nresource = { a = '${secret:k}' }", 3, "`endpoint` and `headers` only"),
        ("ENDPOINT\nprotocol = 'grpc'", 3, "unknown field `protocol`"),
    ];
    for (lines, line, advice) in mistakes {
        let text = format!("[export]\n{}\n", lines.replace("ENDPOINT", ENDPOINT));
        let error = Config::parse(&text, Path::new("servers.toml")).unwrap_err();
        assert_eq!(error.line, Some(line), "{error}");
        assert!(error.cause.contains(advice) && !error.cause.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_new_table_goes_last_with_only_what_differs_from_the_defaults() {
    let text = "\u{feff}# mine\r\n[servers.a]\r\ncommand = 'a'\r\n# the end\r\n";
    assert_eq!(
        edited(text, |settings| settings.endpoint = "http://a".to_owned()),
        format!("{text}\r\n[export]\r\nendpoint = \"http://a\"\r\n")
    );
}

#[test]
fn an_edit_touches_only_what_changed() {
    let text = format!(
        "# to the team\n[export]\n{ENDPOINT}  # ours\nsignals = ['traces']  # for now\n\n\
         [export.resource]\nuser.name = 'ada'  # me\nteam = 'a'\n\n[servers.a]\ncommand = 'a'\n"
    );
    assert_eq!(edited(&text, |_| {}), text);
    assert_eq!(
        edited(&text, |settings| {
            settings.signals = vec![Signal::Metrics];
            settings.resource["team"] = "b".to_owned();
        }),
        text.replace("['traces']", "[\"metrics\"]").replace("team = 'a'", "team = \"b\"")
    );
    assert_eq!(
        edited(&text, |settings| settings.resource["user.name"] = "bob".to_owned()),
        text.replace("'ada'", "\"bob\"")
    );
}
