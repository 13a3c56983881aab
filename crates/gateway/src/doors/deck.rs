//! The door of the CLI and the window: a modern caller with no capabilities, on the main instance.

use std::collections::HashSet;
use std::sync::Arc;

use mcpdeck_api::ApiError;
use mcpdeck_protocol::names::method;
use mcpdeck_protocol::{Body, Caller, Json, translate};
use mcpdeck_upstream::{Origin, Owner};

use crate::call::try_call;
use crate::server::{Route, Server};

const MAX_PAGES: usize = 1000;

/// All pages as one result.
pub async fn list_tools(server: &Arc<Server>) -> Result<Json, ApiError> {
    let mut whole = request(server, method::LIST_TOOLS, Body::new()).await?;
    let mut tools = whole.get("tools").and_then(Json::items).unwrap_or_default();
    let (mut cursor, mut seen) = (whole.remove("nextCursor"), HashSet::new());
    while let Some(next) = cursor.filter(Json::is_string) {
        if !seen.insert(next.clone()) || seen.len() >= MAX_PAGES {
            return Err(ApiError::failed(format!(
                "the list of tools of server {:?} does not end",
                server.name()
            )));
        }
        let mut page = request(server, method::LIST_TOOLS, Body::new().with("cursor", next)).await?;
        tools.extend(page.get("tools").and_then(Json::items).unwrap_or_default());
        cursor = page.remove("nextCursor");
    }
    Ok(whole.with("tools", Json::array(&tools)).to_json())
}

pub async fn call_tool(server: &Arc<Server>, tool: &str, arguments: Json) -> Result<Json, ApiError> {
    Ok(request(server, method::CALL_TOOL, Body::new().with("name", tool).with("arguments", arguments))
        .await?
        .to_json())
}

async fn request(server: &Arc<Server>, method: &str, params: Body) -> Result<Body, ApiError> {
    // With nobody to read events, a server's request for input gets an error at once.
    let (origin, _) = Origin::new(Arc::new(Caller::deck()), Owner::Stateless);
    let request = translate::new_request(method, params, &origin.caller);
    let response = try_call(&Route::main(server), request, &origin)
        .await
        .map_err(|failure| failure.to_api(server.name()))?;
    response.into_result().map_err(|error| {
        let message =
            format!("server {:?} answered with error {}: {}", server.name(), error.code, error.message);
        ApiError::failed(server.services().redactor.redact(&message))
    })
}
