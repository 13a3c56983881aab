//! A notebook for agents: an MCP server on stdio that serves both protocol eras.
//!
//! It is also mcpdeck's worked example of the server author's checklist. A name in parentheses in a
//! comment, such as (`cache-hints`), is the check that the code beside it satisfies.
//!
//! Read it from the outside in: `server` maps the protocol's methods to `tools`, `resources` and
//! `prompts`. Those use `store`, which knows SQL and no MCP, and `note`, which holds the limits.

mod error;
mod note;
mod prompts;
mod resources;
mod server;
mod server_info;
mod store;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::server::NotesServer;
use crate::server_info::WithServerInfo;
pub use crate::store::Store;

const NAME: &str = "mcpdeck-notes";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A notebook for agents. Speaks MCP on stdin and stdout, until stdin closes.
#[derive(Parser)]
#[command(name = NAME, version)]
struct Options {
    /// The SQLite file of the notes [default: notes.db in mcpdeck's data folder]
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
}

pub fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Answers one host, in whichever era it speaks, until `input` ends.
pub async fn serve(
    store: Store,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> anyhow::Result<()> {
    match WithServerInfo(NotesServer::new(store)).serve((input, output)).await {
        Ok(running) => running.waiting().await.map(drop).context("the server stopped unexpectedly"),
        // A host may leave without a call, for example after `server/discover`.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error).context("cannot talk to the host"),
    }
}

fn run(options: Options) -> anyhow::Result<()> {
    let path = match options.data {
        Some(path) => path,
        None => mcpdeck_config::Paths::from_env()?.data_dir().join("notes.db"),
    };
    let store = Store::open(&path).with_context(|| format!("cannot open the notes in {}", path.display()))?;
    // stdout carries protocol messages and nothing else. (`stdio-clean`, `stderr-logging`)
    eprintln!("{NAME} {VERSION} started; the notes are in {}", path.display());

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(serve(store, tokio::io::stdin(), tokio::io::stdout()));
    // A read of stdin cannot be interrupted, and dropping the runtime would wait for it.
    runtime.shutdown_background();
    served
}
