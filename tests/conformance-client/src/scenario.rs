//! What the suite says about a run: the host's revision, the user's settings and the calls to make.

use std::env;

use anyhow::{Context, Result};
use mcpdeck_protocol::names::meta;
use mcpdeck_protocol::{Caller, Era, Json, Revision};
use mcpdeck_upstream::oauth::{Grant, IdentityProvider, PrivateKey, Settings};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The address that the suite's issuers expect. Nobody fetches it.
const CLIENT_METADATA_URL: &str = "https://conformance-test.local/client-metadata.json";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scenario {
    name: String,
    client_id: Option<String>,
    client_secret: Option<String>,
    private_key_pem: Option<String>,
    signing_algorithm: Option<String>,
    idp_issuer: Option<String>,
    idp_client_id: String,
    idp_id_token: Option<String>,
    #[serde(rename = "toolCalls")]
    tool_calls: Option<Vec<Value>>,
}

impl Scenario {
    pub fn from_environment() -> Result<Self> {
        let context = env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_else(|_| "{}".to_owned());
        let context = serde_json::from_str(&context).context("MCP_CONFORMANCE_CONTEXT is not valid")?;
        Ok(Self { name: env::var("MCP_CONFORMANCE_SCENARIO").unwrap_or_default(), ..context })
    }

    pub fn caller(&self) -> Result<Caller> {
        let revision = env::var("MCP_CONFORMANCE_PROTOCOL_VERSION").ok();
        let revision = revision.as_deref().and_then(Revision::parse).unwrap_or(Revision::LATEST_LEGACY);
        let info = json!({ "name": "conformance-client", "version": env!("CARGO_PKG_VERSION") });
        let capabilities = json!({ "elicitation": {}, "roots": {}, "sampling": {} });
        Ok(match revision.era() {
            Era::Legacy => {
                let params =
                    json!({ "protocolVersion": revision, "capabilities": capabilities, "clientInfo": info });
                Caller::from_initialize(&Json::from(params).into())?
            }
            Era::Modern => {
                let params = json!({ "_meta": {
                    meta::PROTOCOL_VERSION: revision,
                    meta::CLIENT_CAPABILITIES: capabilities,
                    meta::CLIENT_INFO: info,
                } });
                Caller::from_meta(&Json::from(params).into())?
            }
        })
    }

    pub fn oauth_settings(&self) -> Result<Settings> {
        let grant = if let Some(issuer) = self.idp_issuer.clone() {
            let (client_id, id_token) =
                (self.idp_client_id.clone(), self.idp_id_token.clone().map(Into::into));
            Grant::Enterprise(IdentityProvider { issuer, client_id, client_secret: None, id_token })
        } else if self.name.starts_with("auth/client-credentials") {
            let algorithm = self.signing_algorithm.as_deref().unwrap_or("ES256").parse()?;
            let key = self.private_key_pem.clone().map(|pem| PrivateKey { pem: pem.into(), algorithm });
            Grant::ClientCredentials { key }
        } else {
            Grant::AuthorizationCode
        };
        Ok(Settings {
            grant,
            client_id: self.client_id.clone(),
            client_secret: self.client_secret.clone().map(Into::into),
            client_metadata_url: Some(CLIENT_METADATA_URL.to_owned()),
            ..Settings::default()
        })
    }

    /// The calls that the suite names, or else one of each tool.
    pub fn tool_calls(&self, tools: &[Value]) -> Vec<Value> {
        if self.name == "json-schema-2020-12-preservation" {
            let seen = tools.iter().find(|tool| tool["name"] == "json_schema_2020_12_tool");
            let schema = seen.map(|tool| &tool["inputSchema"]);
            return vec![json!({ "name": "json_schema_echo", "arguments": { "schema": schema } })];
        }
        let call = |tool: &Value| json!({ "name": tool["name"], "arguments": fill_in(&tool["inputSchema"]) });
        self.tool_calls.clone().unwrap_or_else(|| tools.iter().map(call).collect())
    }
}

/// Fills in a form as a hurried user would: its defaults stay, and what is required gets some value.
pub fn fill_in(schema: &Value) -> Map<String, Value> {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let field = |(name, field): (&String, &Value)| {
        let value = match (field.get("default"), field["type"].as_str()) {
            (Some(default), _) => default.clone(),
            _ if !required.iter().any(|one| one == name) => return None,
            (_, Some("number" | "integer")) => json!(2),
            (_, Some("boolean")) => json!(true),
            (_, Some("object")) => fill_in(field).into(),
            _ => json!("text"),
        };
        Some((name.clone(), value))
    };
    schema["properties"].as_object().into_iter().flatten().filter_map(field).collect()
}
