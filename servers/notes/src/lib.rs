//! A notebook for agents: an MCP server that serves both protocol eras, on stdio or local HTTP.
//!
//! It is also mcpdeck's worked example of the server author's checklist. A name in parentheses in a
//! comment, such as (`cache-hints`), is the check that the code beside it satisfies. Those of transport
//! and authorization are in `mcpdeck-serve`.
//!
//! Read it from the outside in: `server` maps the protocol's methods to one module for each feature.
//! Those use `store`, which knows SQL and no MCP, and `note`, which holds the limits.

mod app;
mod completion;
mod confirm;
mod error;
mod handles;
mod import;
mod note;
mod prompts;
mod resources;
mod server;
mod skill;
mod store;
mod subscriptions;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::Parser;
use mcpdeck_serve::{Scopes, log};
use tokio::io::{AsyncRead, AsyncWrite};

use crate::import::Folders;
use crate::server::{NotesServer, Shared};
pub use crate::store::Store;

const NAME: &str = "mcpdeck-notes";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const SCOPES: Scopes = Scopes { read: "notes:read", write: Some("notes:write") };

/// A notebook for agents. Speaks MCP on stdin and stdout until stdin closes, or on HTTP.
#[derive(Parser)]
#[command(name = NAME, version)]
struct Options {
    /// The SQLite file of the notes [default: notes.db in mcpdeck's data folder]
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,

    /// Import only from within this folder [default: any folder on stdio, none on HTTP]
    #[arg(long, value_name = "FOLDER")]
    import_root: Option<PathBuf>,

    #[command(flatten)]
    serving: mcpdeck_serve::Options,
}

pub fn main() -> ExitCode {
    mcpdeck_serve::main(run(Options::parse()))
}

/// Answers one host as the program does on stdio with no flags, until `input` ends.
pub async fn serve(
    store: Store,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> anyhow::Result<()> {
    let shared = Arc::new(Shared::new(store, Folders::Any, mcpdeck_serve::Options::DEFAULT_RATE_LIMIT));
    mcpdeck_serve::serve_stdio(|connection| NotesServer::new(shared, connection), input, output).await
}

async fn run(Options { data, import_root, serving }: Options) -> anyhow::Result<()> {
    let folders = match (import_root, serving.http) {
        (Some(root), _) => Folders::within(&root)?,
        (None, Some(_)) => Folders::None,
        (None, None) => Folders::Any,
    };
    let path = match data {
        Some(path) => path,
        None => mcpdeck_config::Paths::from_env()?.data_dir().join("notes.db"),
    };
    let store = Store::open(&path).with_context(|| format!("cannot open the notes in {}", path.display()))?;
    log::line(format_args!("{NAME} {VERSION} started; the notes are in {}", path.display()));
    import::task::resume_all(&store).await?;

    let shared = Arc::new(Shared::new(store, folders, serving.rate_limit));
    mcpdeck_serve::serve(&serving, SCOPES, move |connection| NotesServer::new(shared.clone(), connection))
        .await
}
