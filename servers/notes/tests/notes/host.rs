use std::path::Path;

use mcpdeck_notes::Store;
use rmcp::model::{CallToolRequestParams, CallToolResult, ProtocolVersion, object};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::JoinHandle;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Era {
    Legacy,
    Modern,
}

pub const ERAS: [Era; 2] = [Era::Legacy, Era::Modern];

pub struct Host {
    pub client: RunningService<RoleClient, ()>,
    server: JoinHandle<anyhow::Result<()>>,
}

impl Host {
    /// A host with an empty notebook, which lasts as long as the folder.
    pub async fn fresh(era: Era) -> (Self, TempDir) {
        let folder = TempDir::new().unwrap();
        (Self::connect(era, &folder.path().join("notes.db")).await, folder)
    }

    pub async fn connect(era: Era, file: &Path) -> Self {
        let (host_end, server_end) = tokio::io::duplex(1 << 16);
        let (input, output) = tokio::io::split(server_end);
        let server = tokio::spawn(mcpdeck_notes::serve(Store::open(file).unwrap(), input, output));
        let lifecycle = match era {
            Era::Legacy => ClientLifecycleMode::Initialize,
            Era::Modern => {
                ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] }
            }
        };
        Self { client: ().serve_with_lifecycle(host_end, lifecycle).await.unwrap(), server }
    }

    /// Closes the server's input and waits for it to end without an error.
    pub async fn leave(self) {
        self.client.cancel().await.unwrap();
        self.server.await.unwrap().unwrap();
    }

    pub async fn try_call(
        &self,
        tool: &'static str,
        arguments: Value,
    ) -> Result<CallToolResult, ServiceError> {
        self.client.call_tool(CallToolRequestParams::new(tool).with_arguments(object(arguments))).await
    }

    /// The structured content of a call that must succeed.
    pub async fn call(&self, tool: &'static str, arguments: Value) -> Value {
        let result = self.try_call(tool, arguments).await.unwrap();
        assert_eq!(result.is_error, Some(false), "{}", text(&result));
        result.structured_content.unwrap()
    }

    /// The text of a call that must give `isError`.
    pub async fn refusal(&self, tool: &'static str, arguments: Value) -> String {
        let result = self.try_call(tool, arguments).await.unwrap();
        assert_eq!(result.is_error, Some(true), "{}", text(&result));
        text(&result)
    }

    pub async fn add(&self, title: &str, text: &str, tags: &[&str]) -> String {
        let added = self.call("add_note", json!({ "title": title, "text": text, "tags": tags })).await;
        added["id"].as_str().unwrap().to_owned()
    }

    pub async fn search(&self, query: &str) -> Vec<String> {
        titles(&self.call("search_notes", json!({ "query": query })).await)
    }
}

pub fn text(result: &CallToolResult) -> String {
    result.content[0].as_text().unwrap().text.clone()
}

pub fn titles(list: &Value) -> Vec<String> {
    list["notes"].as_array().unwrap().iter().map(|note| note["title"].as_str().unwrap().to_owned()).collect()
}

pub fn error_code(error: ServiceError) -> i32 {
    match error {
        ServiceError::McpError(error) => error.code.0,
        other => panic!("not a JSON-RPC error: {other}"),
    }
}
