//! Read-only MCP tools with which an agent asks mcpdeck why a server fails.
//!
//! `tools` asks `daemon`, which can send only requests that read, and `answers` words what comes back.
//! A name in parentheses in a comment is the check of the author's checklist that the code satisfies.

mod answers;
mod arguments;
mod daemon;
mod error;
mod server;
mod tools;
mod untrusted;

use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use mcpdeck_config::Paths;
use mcpdeck_serve::Scopes;
use mcpdeck_serve::tools::Toolbox;

use crate::daemon::Daemon;
use crate::server::DeckServer;

const NAME: &str = "mcpdeck-deck";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const SCOPES: Scopes = Scopes { read: "deck:read", write: None };

/// Tells an agent why a server fails. Speaks MCP on stdin and stdout until stdin closes, or on HTTP.
#[derive(Parser)]
#[command(name = NAME, version)]
struct Options {
    #[command(flatten)]
    serving: mcpdeck_serve::Options,
}

pub fn main() -> ExitCode {
    mcpdeck_serve::main(run(Options::parse()))
}

async fn run(Options { serving }: Options) -> anyhow::Result<()> {
    let daemon = Daemon::at(Paths::from_env()?);
    let tools = Arc::new(Toolbox::new(DeckServer::tool_router(), serving.rate_limit));
    let server = move |connection| DeckServer { daemon: daemon.clone(), tools: tools.clone(), connection };
    mcpdeck_serve::serve(&serving, SCOPES, server).await
}
