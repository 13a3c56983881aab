//! The resources and the template.

use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};
use serde_json::json;

use crate::changes::{Changes, List};
use crate::media::PNG;

const TEXT: &str = "test://static-text";
const BINARY: &str = "test://static-binary";
pub const WATCHED: &str = "test://watched-resource";
const EXTRA: &str = "test://extra-resource";

/// What completion offers. Any other id can be read too.
pub const TEMPLATE_IDS: &[&str] = &["123", "124", "200"];

pub fn list(changes: &Changes) -> Vec<Resource> {
    let resource = |uri: &str, mime_type: &str, description: &str| {
        Resource::new(uri, uri.trim_start_matches("test://"))
            .with_mime_type(mime_type)
            .with_description(description)
    };
    let mut resources = vec![
        resource(TEXT, "text/plain", "A line that never changes."),
        resource(BINARY, "image/png", "An image that never changes."),
        resource(WATCHED, "text/plain", "Changes with each call of test_trigger_resource_update."),
    ];
    if changes.has_extra(List::Resources) {
        resources.push(resource(EXTRA, "text/plain", "Comes and goes with test_trigger_resource_change."));
    }
    resources
}

pub fn template() -> ResourceTemplate {
    ResourceTemplate::new("test://template/{id}/data", "data-by-id")
        .with_mime_type("application/json")
        .with_description("An object that holds the id from its URI.")
}

pub fn read(uri: &str, changes: &Changes) -> Result<ResourceContents, ErrorData> {
    let text = |text: String, mime_type| Ok(ResourceContents::text(text, uri).with_mime_type(mime_type));
    if let Some(id) = uri.strip_prefix("test://template/").and_then(|rest| rest.strip_suffix("/data")) {
        return text(json!({ "id": id }).to_string(), "application/json");
    }
    match uri {
        TEXT => text("Always the same line.".into(), "text/plain"),
        BINARY => Ok(ResourceContents::blob(PNG, uri).with_mime_type("image/png")),
        WATCHED => text(format!("Updates so far: {}", changes.watched_updates()), "text/plain"),
        EXTRA if changes.has_extra(List::Resources) => text("Here for now.".into(), "text/plain"),
        // rmcp gives this error the code of the era.
        _ => Err(ErrorData::resource_not_found("no resource has this URI", Some(json!({ "uri": uri })))),
    }
}
