//! A stdio server for the official conformance suite to reach through mcpdeck's HTTP door.
//!
//! It speaks one era and refuses the other, but has the tools, resources and prompts that the suite
//! wants of either. So a run in the other era tests mcpdeck's translation and nothing else. Names,
//! input keys and form defaults are those that the suite looks for.
//!
//! Each behaviour is written once. Only `ask`, `logging` and `changes` do something different by era.

#![expect(deprecated, reason = "the suite tests sampling, roots and logging")]

mod ask;
mod changes;
mod era;
mod logging;
mod media;
mod prompts;
mod question;
mod request;
mod resources;
mod server;
mod tools;

use clap::Parser;

use crate::era::{Era, OneEra};
use crate::server::Fixture;

/// A stdio server of one protocol era, for the MCP conformance suite.
#[derive(Parser)]
struct Options {
    #[arg(long)]
    era: Era,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let server = OneEra(Fixture::new(Options::parse().era)?);
    // `serve` would accept either era and answer some first messages itself.
    rmcp::service::serve_directly(server, rmcp::transport::stdio(), None).waiting().await?;
    Ok(())
}
