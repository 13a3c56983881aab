//! The App: a page on which the user reads notes. Its tool's text says all that it shows. (`apps`)

use rmcp::model::{MetaObject, Resource, ResourceContents, object};
use serde_json::json;

pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
const URI: &str = "ui://notes/board.html";
const MIME_TYPE: &str = "text/html;profile=mcp-app";
const PAGE: &str = concat!(
    include_str!("board.html"),
    "<style>\n",
    include_str!("board.css"),
    "</style>\n<script type=\"module\">\n",
    include_str!("board.js"),
    "</script>\n"
);

/// A host without Apps ignores this, so the list of tools is the same for all. (`same-lists`)
pub fn tool_meta() -> MetaObject {
    object(json!({ "ui": { "resourceUri": URI } })).into()
}

pub fn resource() -> Resource {
    Resource::new(URI, "board").with_title("Notes board").with_mime_type(MIME_TYPE).with_meta(page_meta())
}

pub fn read(uri: &str) -> Option<ResourceContents> {
    (uri == URI).then(|| ResourceContents::text(PAGE, URI).with_mime_type(MIME_TYPE).with_meta(page_meta()))
}

/// With no `csp` the page can reach no domain, and it needs none.
fn page_meta() -> MetaObject {
    object(json!({ "ui": { "prefersBorder": true } })).into()
}
