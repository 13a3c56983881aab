use std::collections::BTreeMap;
use std::path::PathBuf;

use mcpdeck_config::ServerDefinition;
use mcpdeck_protocol::Json;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::ApiError;

/// JSON as it was spelled, such as an MCP result.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct RawResult(#[ts(type = "Record<string, unknown>")] pub Json);

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct HostEntry {
    pub command: PathBuf,
    pub args: Vec<String>,
    #[ts(type = "Record<string, string>")]
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Endpoint {
    pub url: String,
    #[ts(type = "Record<string, string>")]
    pub headers: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct BundledServers {
    pub servers: Vec<BundledServer>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct BundledServer {
    pub name: String,
    pub description: String,
    pub definition: ServerDefinition,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Secrets {
    pub secrets: Vec<SecretInfo>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SecretInfo {
    pub key: String,
    /// False for a key that a server names and that has no value yet.
    pub stored: bool,
    pub used_by: Vec<String>,
    pub used_by_export: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct LoginBegun {
    /// None for a grant that needs no user.
    pub url: Option<String>,
    pub browser_opened: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct LoginEnded {
    pub error: Option<ApiError>,
}
