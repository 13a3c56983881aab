//! The command line that the servers have in common.

use std::num::NonZeroU32;
use std::time::Duration;

use crate::oauth::Issuer;

#[derive(clap::Args)]
#[group(id = "serving")]
pub struct Options {
    /// Serve http://127.0.0.1:PORT/mcp in place of stdio; 0 takes a free port. Needs --issuer, --no-auth
    /// or a bearer token in MCPDECK_SERVER_TOKEN
    #[arg(long, value_name = "PORT")]
    pub http: Option<u16>,

    /// Take the JWT access tokens of this OAuth authorization server
    #[arg(long, value_name = "URL", requires = "http", value_parser = Issuer::parse)]
    pub(crate) issuer: Option<Issuer>,

    /// Let in every program and every user of this machine
    #[arg(long, requires = "http", conflicts_with = "issuer")]
    pub(crate) no_auth: bool,

    /// The longest silence on an HTTP response, before a comment keeps it alive
    #[arg(long, value_name = "SECONDS", default_value = "15", value_parser = interval)]
    pub(crate) keep_alive: Duration,

    /// Tool calls a second for each caller, who may save up five seconds' worth
    #[arg(long, value_name = "CALLS", default_value_t = Self::DEFAULT_RATE_LIMIT)]
    pub rate_limit: NonZeroU32,
}

impl Options {
    pub const DEFAULT_RATE_LIMIT: NonZeroU32 = NonZeroU32::new(100).unwrap();
}

fn interval(seconds: &str) -> Result<Duration, &'static str> {
    let seconds = seconds.parse().ok().filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number from 0.01 to 3600")
}
