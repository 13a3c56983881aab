//! The client that the official conformance suite starts, with a server's URL as its argument.
//!
//! All that is judged is `mcpdeck-upstream`. This program only plays the host and the user.

mod host;
mod scenario;
mod user;

use anyhow::{Context, Result};
use mcpdeck_protocol::names::method;
use mcpdeck_upstream::HttpTarget;
use serde_json::{Value, json};

use crate::host::Host;
use crate::scenario::Scenario;
use crate::user::User;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let url = std::env::args().nth(1).context("usage: conformance-client SERVER_URL")?;
    let scenario = Scenario::from_environment()?;
    let target = HttpTarget::new(&url, []).map_err(anyhow::Error::msg)?;
    let user = User::new(target.clone(), scenario.oauth_settings()?)?;
    let host = Host::connect(target.with_credentials(user.credentials()), scenario.caller()?, user).await?;
    let outcome = use_everything(&host, &scenario).await;
    host.close().await;
    outcome
}

async fn use_everything(host: &Host, scenario: &Scenario) -> Result<()> {
    let tools = list(host, method::LIST_TOOLS, "tools").await?;
    for call in scenario.tool_calls(&tools) {
        host.request(method::CALL_TOOL, call).await?;
    }
    for (kind, listing, using, key) in [
        ("resources", method::LIST_RESOURCES, method::READ_RESOURCE, "uri"),
        ("prompts", method::LIST_PROMPTS, method::GET_PROMPT, "name"),
    ] {
        if host.is_offered(kind) {
            for item in list(host, listing, kind).await? {
                host.request(using, json!({ key: item[key] })).await?;
            }
        }
    }
    Ok(())
}

async fn list(host: &Host, method: &str, key: &str) -> Result<Vec<Value>> {
    let page = host.request(method, json!({})).await?;
    Ok(page.get(key).and_then(|items| items.to()).unwrap_or_default())
}
