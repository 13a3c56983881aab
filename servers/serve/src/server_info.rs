//! Names the server in each modern result. (`server-info`)
//!
//! With no handshake a host may never call `server/discover`, where rmcp does this. It works on JSON
//! because some results, such as that of `tasks/cancel`, never pass through a handler.

use rmcp::model::Implementation;
use serde_json::{Value, json};

pub(crate) fn add_to(result: &mut Value, server: &Implementation) {
    // Only modern results have a type.
    if result.get("resultType").is_some() {
        result["_meta"]["io.modelcontextprotocol/serverInfo"] = json!(server);
    }
}
