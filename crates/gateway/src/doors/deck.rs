//! The door of the CLI and the window: a modern caller with no capabilities, on the main instance.

use std::collections::HashSet;
use std::sync::Arc;

use mcpdeck_api::ApiError;
use mcpdeck_protocol::names::method;
use mcpdeck_protocol::{Body, Caller, Json, translate};
use mcpdeck_upstream::lines::Outbox;
use mcpdeck_upstream::{Origin, Owner};

use super::entrance::Entrance;
use crate::call::try_call;
use crate::server::Route;

const MAX_PAGES: usize = 1000;

/// All pages as one result.
pub async fn list_tools(entrance: &Entrance) -> Result<Json, ApiError> {
    let mut whole = request(entrance, method::LIST_TOOLS, Body::new()).await?;
    let mut tools = whole.get("tools").and_then(Json::items).unwrap_or_default();
    let (mut cursor, mut seen) = (whole.remove("nextCursor"), HashSet::new());
    while let Some(next) = cursor.filter(Json::is_string) {
        if !seen.insert(next.clone()) || seen.len() >= MAX_PAGES {
            return Err(ApiError::failed(format!(
                "the list of tools of server {:?} does not end",
                entrance.name()
            )));
        }
        let mut page = request(entrance, method::LIST_TOOLS, Body::new().with("cursor", next)).await?;
        tools.extend(page.get("tools").and_then(Json::items).unwrap_or_default());
        cursor = page.remove("nextCursor");
    }
    Ok(whole.with("tools", Json::array(&tools)).to_json())
}

pub async fn call_tool(entrance: &Entrance, tool: &str, arguments: Json) -> Result<Json, ApiError> {
    Ok(request(entrance, method::CALL_TOOL, Body::new().with("name", tool).with("arguments", arguments))
        .await?
        .to_json())
}

async fn request(entrance: &Entrance, method: &str, params: Body) -> Result<Body, ApiError> {
    // With nobody to read events, a server's request for input gets an error at once.
    let (origin, _) = Origin::new(Arc::new(Caller::deck()), Owner::Stateless);
    let request = translate::new_request(method, params, &origin.caller);
    let (kind, response) = match entrance {
        Entrance::Server(server) => {
            let outcome = try_call(&Route::main(server), request, &origin).await;
            ("server", outcome.map_err(|failure| failure.to_api(server.name()))?)
        }
        Entrance::Profile(_) => {
            ("profile", entrance.answer(request, Arc::clone(&origin.caller), &Outbox::new().0).await)
        }
    };
    response.into_result().map_err(|error| {
        let message =
            format!("{kind} {:?} answered with error {}: {}", entrance.name(), error.code, error.message);
        ApiError::failed(entrance.services().redactor.redact(&message))
    })
}
