//! What the suite cannot see from behind mcpdeck: that each era is spoken strictly, and in its own way.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(30);
const WATCHED: &str = "test://watched-resource";

struct Fixture {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
    last_id: u32,
}

impl Fixture {
    fn start(era: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_conformance-fixture"));
        command.args(["--era", era]).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut process = command.spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()).lines(), process, last_id: 0 }
    }

    async fn initialized() -> Self {
        let mut fixture = Self::start("legacy");
        assert_eq!(
            fixture.request("initialize", handshake()).await["result"]["protocolVersion"],
            "2025-11-25"
        );
        fixture.send(json!({ "method": "notifications/initialized" })).await;
        fixture
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.process.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn receive(&mut self) -> Value {
        let line = timeout(PATIENCE, self.output.next_line()).await.unwrap().unwrap().unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Gives the next message, which need not be the response.
    async fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params })).await;
        self.receive().await
    }
}

fn handshake() -> Value {
    json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } })
}

fn modern(mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({ "elicitation": {} });
    params
}

fn accept(content: Value) -> Value {
    json!({ "action": "accept", "content": content })
}

#[tokio::test]
async fn legacy_refuses_modern_requests_and_still_shakes_hands() {
    let mut fixture = Fixture::start("legacy");
    assert_eq!(fixture.request("server/discover", modern(json!({}))).await["error"]["code"], -32601);
    assert_eq!(fixture.request("tools/list", json!({})).await["error"]["code"], -32600);
    assert_eq!(fixture.request("initialize", handshake()).await["result"]["protocolVersion"], "2025-11-25");
    assert_eq!(fixture.request("tools/list", modern(json!({}))).await["error"]["code"], -32600);

    let list = fixture.request("tools/list", json!({})).await;
    assert_eq!(list["result"].as_object().unwrap().keys().collect::<Vec<_>>(), ["tools"]);
}

#[tokio::test]
async fn modern_refuses_legacy_requests_and_is_still_discovered() {
    let mut fixture = Fixture::start("modern");
    assert_eq!(
        fixture.request("initialize", handshake()).await["error"]["data"]["supported"],
        json!(["2026-07-28"])
    );
    assert_eq!(fixture.request("tools/list", json!({})).await["error"]["code"], -32602);
    assert_eq!(fixture.request("ping", modern(json!({}))).await["error"]["code"], -32601);
    let discovered = fixture.request("server/discover", modern(json!({}))).await;
    assert_eq!(discovered["result"]["supportedVersions"], json!(["2026-07-28"]));
}

#[tokio::test]
async fn legacy_asks_with_requests() {
    let mut fixture = Fixture::initialized().await;
    let mut next =
        fixture.request("tools/call", json!({ "name": "test_input_required_result_multi_round" })).await;
    for content in [json!({ "name": "Ada" }), json!({ "color": "teal" })] {
        assert_eq!(next["method"], "elicitation/create");
        fixture.send(json!({ "id": next["id"], "result": accept(content) })).await;
        next = fixture.receive().await;
    }
    assert_eq!(next["result"]["content"][0]["text"], r#""Ada" picked "teal""#);
}

#[tokio::test]
async fn modern_asks_in_rounds_and_only_for_what_is_declared() {
    let mut fixture = Fixture::start("modern");
    let mut call = modern(json!({ "name": "test_input_required_result_multi_round" }));
    for (key, content) in [("step1", json!({ "name": "Ada" })), ("step2", json!({ "color": "teal" }))] {
        let asking = fixture.request("tools/call", call.clone()).await;
        assert_eq!(asking["result"]["inputRequests"][key]["method"], "elicitation/create");
        call["inputResponses"] = json!({ key: accept(content) });
        call["requestState"] = asking["result"]["requestState"].clone();
    }
    assert_eq!(
        fixture.request("tools/call", call).await["result"]["content"][0]["text"],
        r#""Ada" picked "teal""#
    );

    let refusal = fixture.request("tools/call", modern(json!({ "name": "test_missing_capability" }))).await;
    assert_eq!(refusal["error"]["code"], -32021);
    assert_eq!(refusal["error"]["data"]["requiredCapabilities"], json!({ "sampling": {} }));
}

#[tokio::test]
async fn legacy_reports_updates_only_while_subscribed() {
    let mut fixture = Fixture::initialized().await;
    let update = json!({ "name": "test_trigger_resource_update" });
    fixture.request("resources/subscribe", json!({ "uri": WATCHED })).await;
    assert_eq!(fixture.request("tools/call", update.clone()).await["params"]["uri"], WATCHED);
    fixture.receive().await;

    fixture.request("resources/unsubscribe", json!({ "uri": WATCHED })).await;
    assert_eq!(fixture.request("tools/call", update).await["result"]["isError"], false);
}

#[tokio::test]
async fn modern_reports_only_what_a_listener_asked_for() {
    let mut fixture = Fixture::start("modern");
    let listen = modern(json!({ "notifications": { "resourceSubscriptions": [WATCHED] } }));
    let acknowledgement = fixture.request("subscriptions/listen", listen).await;
    assert_eq!(acknowledgement["method"], "notifications/subscriptions/acknowledged");

    let unheard = fixture.request("tools/call", modern(json!({ "name": "test_trigger_tool_change" }))).await;
    assert_eq!(unheard["result"]["isError"], false);
    let first =
        fixture.request("tools/call", modern(json!({ "name": "test_trigger_resource_update" }))).await;
    let update = if first.get("method").is_some() { first } else { fixture.receive().await };
    assert_eq!(
        update["params"],
        json!({ "uri": WATCHED, "_meta": { "io.modelcontextprotocol/subscriptionId": 1 } })
    );
}

#[tokio::test]
async fn modern_logs_only_for_a_request_with_a_level() {
    let mut fixture = Fixture::start("modern");
    let mut call = modern(json!({ "name": "test_tool_with_logging" }));
    assert_eq!(fixture.request("tools/call", call.clone()).await["result"]["isError"], false);
    call["_meta"]["io.modelcontextprotocol/logLevel"] = json!("info");
    assert_eq!(fixture.request("tools/call", call).await["method"], "notifications/message");
}

#[tokio::test]
async fn it_exits_when_its_input_ends() {
    let mut fixture = Fixture::initialized().await;
    drop(fixture.process.stdin.take());
    assert!(timeout(PATIENCE, fixture.process.wait()).await.unwrap().unwrap().success());
}
