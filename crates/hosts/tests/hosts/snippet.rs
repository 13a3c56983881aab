use mcpdeck_hosts::read_snippet;
use serde_json::{Value, json};

/// Each server's name, the parts of its launch that are set, and its secrets.
fn read(text: &str) -> Value {
    let servers = read_snippet(text).unwrap_or_else(|error| panic!("{text}: {error}")).servers;
    let summary = |server: mcpdeck_api::PastedServer| {
        let definition = json!(server.definition);
        let secrets: Value = server.secrets.into_iter().map(|secret| (secret.key, secret.value)).collect();
        let parts = ["command", "args", "env", "url", "headers"].map(|key| (key, definition[key].clone()));
        let is_set = |(_, value): &(&str, Value)| ![Value::Null, json!([]), json!({})].contains(value);
        parts
            .into_iter()
            .chain([("name", server.name.into()), ("secrets", secrets)])
            .filter(is_set)
            .collect::<Value>()
    };
    servers.into_iter().map(summary).collect()
}

#[test]
fn every_form_of_one_server_reads_the_same() {
    let entry = r#"{ "command": "npx", "args": ["-y", "@a/mcp-server-wiki"], "env": { "WIKI_TOKEN": "abc123def", "LANG": "日本語" } }"#;
    let forms = [
        format!(r#"{{ "mcpServers": {{ "wiki": {entry} }} }}"#),
        format!("\u{feff}```json\r\n// A comment\r\n{{ \"mcp\": {{\u{a0}\"servers\": {{ \"wiki\": {entry}, }} }} }}\r\n```\r\n"),
        format!(r#""wiki": {entry},"#),
        entry.to_owned(),
        r#"{ "mcp": { "wiki": { "type": "local", "command": ["npx", "-y", "@a/mcp-server-wiki"], "environment": { "WIKI_TOKEN": "abc123def", "LANG": "日本語" } } } }"#.to_owned(),
        "[mcp_servers.wiki]\ncommand = 'npx'\nargs = ['-y', '@a/mcp-server-wiki']\nenv = { WIKI_TOKEN = 'abc123def', LANG = '日本語' }".to_owned(),
        "$ WIKI_TOKEN=abc123def LANG='日本語' \\\r\n  npx -y @a/mcp-server-wiki".to_owned(),
        "claude mcp add --scope user wiki -e WIKI_TOKEN=abc123def --env=LANG=日本語 -- npx -y @a/mcp-server-wiki".to_owned(),
    ];
    let expected = json!([{
        "name": "wiki",
        "command": "npx",
        "args": ["-y", "@a/mcp-server-wiki"],
        "env": { "WIKI_TOKEN": "${secret:wiki-token}", "LANG": "日本語" },
        "secrets": { "wiki-token": "abc123def" },
    }]);
    for form in forms {
        assert_eq!(read(&form), expected, "{form}");
    }
}

#[test]
fn credentials_inside_arguments_headers_and_addresses_are_taken_out() {
    assert_eq!(
        read("db-mcp postgres://me:pa55word@localhost/db --api-key k3y-k3y-k3y"),
        json!([{
            "name": "db",
            "command": "db-mcp",
            "args": ["postgres://me:${secret:secret}@localhost/db", "--api-key", "${secret:api-key}"],
            "secrets": { "secret": "pa55word", "api-key": "k3y-k3y-k3y" },
        }])
    );
    assert_eq!(
        read("claude mcp add -t http docs https://docs.example/mcp -H 'Authorization: Bearer t0ken-t0ken'")
            [0]["headers"],
        json!({ "Authorization": "Bearer ${secret:authorization}" })
    );
    assert_eq!(
        read("https://mcp.docs.example/mcp?a=1&apiKey=k3y-k3y-k3y"),
        json!([{ "name": "docs", "url": "https://mcp.docs.example/mcp?a=1&apiKey=${secret:apikey}", "secrets": { "apikey": "k3y-k3y-k3y" } }])
    );
}

#[test]
fn a_stand_in_is_left_for_the_user_and_a_variable_stays_one() {
    let env = json!({ "A_KEY": "<YOUR_KEY>", "B_KEY": "your-key-here", "C_KEY": "", "D_KEY": "${input:d}", "E_KEY": "${E}", "F": "${env:F}" });
    let servers = read(
        &json!({ "servers": { "a": { "command": "a", "env": env }, "b": { "url": "https://b.example/" } } })
            .to_string(),
    );
    assert_eq!(servers[0]["secrets"], json!({ "a-key": "", "b-key": "", "c-key": "", "d": "" }));
    assert_eq!(
        [&servers[0]["env"]["E_KEY"], &servers[0]["env"]["F"], &servers[1]["name"]],
        ["${env:E}", "${env:F}", "b"]
    );
}

#[test]
fn what_is_no_server_is_refused_with_its_cause() {
    let cases = [
        ("{\n\"a\": { \"command\": \"x\" \"args\": [] } }", "line 2: this is not JSON"),
        (r#"{ "theme": "dark" }"#, "has no server"),
        (r#"{ "a": { "command": "x", "args": "-y" } }"#, "`args` is not a list"),
        ("npm install && node index.js", "`&&`"),
        ("npm install\nnode index.js", "one command"),
        ("node 'index.js", "unclosed quote"),
        ("claude mcp add --client-id 1 a -- b", "`--client-id`"),
        ("", "no command"),
        (&"{\"a\":".repeat(5000), "nested too deeply"),
    ];
    for (text, cause) in cases {
        let message = read_snippet(text).err().map(|error| error.message).unwrap_or_default();
        assert!(message.contains(cause), "{text:.60}: {message}");
    }
}
