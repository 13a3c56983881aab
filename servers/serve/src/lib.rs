//! What the bundled servers share, so that each of them holds only its own subject.
//!
//! A server gives [`serve`] a function that makes its handler for one [`Connection`]. `stdio` and `http`
//! carry the messages, `oauth` says who is calling, and `tools` runs the calls. A name in parentheses in
//! a comment, such as (`cache-hints`), is the check of the author's checklist that the code satisfies.

mod connection;
mod http;
pub mod log;
mod oauth;
mod options;
mod rate_limit;
mod server_info;
mod stdio;
pub mod tools;

use std::process::ExitCode;

use rmcp::ServerHandler;
use rmcp::model::{CacheScope, DiscoverResult};

pub use crate::connection::{Connection, Principal};
pub use crate::oauth::Scopes;
pub use crate::options::Options;
pub use crate::stdio::serve_stdio;

/// For one message, on either transport.
const MAX_MESSAGE_BYTES: usize = 1 << 20;

/// Definitions are the same for everyone and change only with the version. (`cache-hints`)
pub const DEFINITIONS_TTL_MS: u64 = 60 * 60 * 1000;

/// Runs a server's whole life, and reports its failure.
pub fn main(life: impl Future<Output = anyhow::Result<()>>) -> ExitCode {
    log::open();
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ended = runtime.block_on(life);
        // A read of stdin cannot be interrupted, and dropping the runtime would wait for it.
        runtime.shutdown_background();
        ended
    };
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log::line(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Serves hosts of both eras on the transport that `options` name. (`both-eras`)
pub async fn serve<H: ServerHandler>(
    options: &Options,
    scopes: Scopes,
    handler: impl Fn(Connection) -> H + Send + Sync + 'static,
) -> anyhow::Result<()> {
    match options.http {
        Some(port) => http::serve(port, options, scopes, handler).await,
        None => serve_stdio(handler, tokio::io::stdin(), tokio::io::stdout()).await,
    }
}

/// The answer to `server/discover`, which rmcp would give with no leave to cache it. (`discover`)
pub fn discovery(server: &impl ServerHandler) -> DiscoverResult {
    DiscoverResult::from_server_info(server.supported_protocol_versions().into_owned(), server.get_info())
        .with_ttl_ms(DEFINITIONS_TTL_MS)
        .with_cache_scope(CacheScope::Public)
}
