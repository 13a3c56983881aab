//! Names the server in each modern result. (`server-info`)
//!
//! With no handshake a host may never call `server/discover`, the one result where rmcp does this.

use std::borrow::Cow;

use rmcp::model::{
    ClientNotification, ClientRequest, MetaObject, ProtocolVersion, ServerConfig, ServerResult,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, Service};
use serde_json::json;

const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

pub struct WithServerInfo<S>(pub S);

impl<S: Service<RoleServer>> Service<RoleServer> for WithServerInfo<S> {
    async fn handle_request(
        &self,
        request: ClientRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<ServerResult, ErrorData> {
        let is_modern = context.protocol_version().is_some_and(|version| !version.has_initialize());
        let mut result = self.0.handle_request(request, context).await?;
        if is_modern && let Some(meta) = meta_of(&mut result) {
            meta.get_or_insert_default().insert(SERVER_INFO.into(), json!(self.get_info().server_info));
        }
        Ok(result)
    }

    async fn handle_notification(
        &self,
        notification: ClientNotification,
        context: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.0.handle_notification(notification, context).await
    }

    fn get_info(&self) -> ServerConfig {
        self.0.get_info()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.0.supported_protocol_versions()
    }
}

fn meta_of(result: &mut ServerResult) -> Option<&mut Option<MetaObject>> {
    match result {
        ServerResult::CallToolResult(result) => Some(&mut result.meta),
        ServerResult::CompleteResult(result) => Some(&mut result.meta),
        ServerResult::GetPromptResult(result) => Some(&mut result.meta),
        ServerResult::ListPromptsResult(result) => Some(&mut result.meta),
        ServerResult::ListResourcesResult(result) => Some(&mut result.meta),
        ServerResult::ListResourceTemplatesResult(result) => Some(&mut result.meta),
        ServerResult::ListToolsResult(result) => Some(&mut result.meta),
        ServerResult::ReadResourceResult(result) => Some(&mut result.meta),
        _ => None,
    }
}
