//! Refuses whatever belongs to the other era, so that nothing untranslated passes by luck.

use std::borrow::Cow;

use rmcp::model::{
    ClientNotification, ClientRequest, DiscoverRequestMethod, ProtocolVersion, ServerConfig, ServerResult,
};
use rmcp::service::NotificationContext;
use rmcp::{ErrorData, RoleServer, Service};

use crate::server::{Context, Fixture};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Era {
    /// 2024-11-05 to 2025-11-25, with the `initialize` handshake
    Legacy,
    /// 2026-07-28, stateless
    Modern,
}

impl Era {
    pub fn versions(self) -> Cow<'static, [ProtocolVersion]> {
        match self {
            Self::Legacy => ProtocolVersion::known_up_to(&ProtocolVersion::V_2025_11_25).into(),
            Self::Modern => vec![ProtocolVersion::V_2026_07_28].into(),
        }
    }
}

pub struct OneEra(pub Fixture);

impl Service<RoleServer> for OneEra {
    async fn handle_request(
        &self,
        request: ClientRequest,
        mut context: Context,
    ) -> Result<ServerResult, ErrorData> {
        match self.0.era {
            Era::Legacy => admit_legacy(&request, &context)?,
            Era::Modern => admit_modern(&request, &context)?,
        }
        if let ClientRequest::SubscriptionsListenRequest(_) = request {
            // rmcp acknowledges before it calls `listen`, and a change in between must not be lost.
            context.extensions.insert(self.0.state.changes.feed());
        }
        self.0.handle_request(request, context).await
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
        self.0.era.versions()
    }
}

/// No refusal here has a modern error code, which would make a client take this for a modern server.
fn admit_legacy(request: &ClientRequest, context: &Context) -> Result<(), ErrorData> {
    let refuse = |why: &'static str| Err(ErrorData::invalid_request(why, None));
    match (request.method(), context.peer.peer_info()) {
        ("server/discover", _) => Err(ErrorData::method_not_found::<DiscoverRequestMethod>()),
        _ if context.meta.protocol_version().is_some() || context.meta.client_capabilities().is_some() => {
            refuse("this legacy server takes version and capabilities from initialize, not from _meta")
        }
        ("initialize", Some(_)) => refuse("initialize was sent already"),
        ("initialize" | "ping", _) | (_, Some(_)) => Ok(()),
        (_, None) => refuse("initialize must come first"),
    }
}

fn admit_modern(request: &ClientRequest, context: &Context) -> Result<(), ErrorData> {
    if let ClientRequest::InitializeRequest(initialize) = request {
        let requested = initialize.params.protocol_version.clone();
        return Err(ErrorData::unsupported_protocol_version(requested, &Era::Modern.versions()));
    }
    match context.meta.missing_required_keys(&ProtocolVersion::V_2026_07_28).as_slice() {
        [] => Ok(()),
        missing => Err(ErrorData::invalid_params(format!("_meta lacks {}", missing.join(" and ")), None)),
    }
}
