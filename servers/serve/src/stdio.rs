//! One host on stdin and stdout.

use anyhow::Context;
use rmcp::model::{ClientJsonRpcMessage, CustomResult, Implementation, ServerJsonRpcMessage, ServerResult};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::sync::CancellationToken;

use crate::{Connection, MAX_MESSAGE_BYTES, Principal, log, server_info};

/// Answers one host, in whichever era it speaks, until `input` ends.
pub async fn serve_stdio<H: ServerHandler>(
    handler: impl FnOnce(Connection) -> H,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> anyhow::Result<()> {
    let closing = CancellationToken::new();
    let handler = handler(Connection { principal: Principal::LOCAL, closing: closing.clone() });
    let lines = AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_MESSAGE_BYTES);
    let transport = Stdio { lines, server: handler.get_info().server_info, closing };
    match handler.serve(transport).await {
        Ok(running) => running.waiting().await.map(drop).context("the server stopped unexpectedly"),
        // A host may leave without a call, for example after `server/discover`.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error).context("cannot talk to the host"),
    }
}

struct Stdio<T> {
    lines: T,
    server: Implementation,
    closing: CancellationToken,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Stdio<T> {
    type Error = T::Error;

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.lines.receive().await;
        match &message {
            Some(message) => log::received(message),
            None => self.closing.cancel(),
        }
        message
    }

    fn send(
        &mut self,
        mut message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        if let ServerJsonRpcMessage::Response(response) = &mut message {
            let mut result = json!(response.result);
            server_info::add_to(&mut result, &self.server);
            response.result = ServerResult::CustomResult(CustomResult(result));
        }
        self.lines.send(message)
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.lines.close().await
    }
}
