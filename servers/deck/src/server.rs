//! The protocol's methods. This server has tools and nothing else.

use std::sync::Arc;

use mcpdeck_serve::Connection;
use mcpdeck_serve::tools::Toolbox;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, DiscoverResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::daemon::Daemon;
use crate::{NAME, VERSION};

/// Purpose, how the tools combine, limits. (`instructions`)
const INSTRUCTIONS: &str = "Explains why an MCP server that mcpdeck runs for this user fails or is slow.\n\
    list_servers gives the names. get_failure has the cause of a failed start or a crash, get_log what the \
    server printed, and get_metrics which tools err or lag. get_warnings and get_audit cover faults in how \
    a server follows the protocol.\n\
    Nothing here starts, stops, audits or changes anything; the user does that in mcpdeck. Known secrets are \
    redacted, long output is cut, and text that came from a server is marked as untrusted.";

type Context = RequestContext<RoleServer>;
type Result<T> = std::result::Result<T, ErrorData>;

pub struct DeckServer {
    pub daemon: Daemon,
    pub tools: Arc<Toolbox<Self>>,
    pub connection: Connection,
}

impl ServerHandler for DeckServer {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.extensions = Some(self.connection.extensions()).filter(|all| !all.is_empty());
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(NAME, VERSION).with_title("mcpdeck diagnostics"))
            .with_instructions(INSTRUCTIONS)
    }

    async fn discover(&self, _: Context) -> Result<DiscoverResult> {
        Ok(mcpdeck_serve::discovery(self))
    }

    async fn list_tools(
        &self,
        paging: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult> {
        self.tools.list(paging)
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.tools.get(name)
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse> {
        self.tools.call(&self.connection.principal, ToolCallContext::new(self, request, context)).await
    }
}
