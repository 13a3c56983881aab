//! Logging in to a remote server, and out.

use mcpdeck_api::*;

use super::{Answer, Client, cancelled, write_line};
use crate::daemon::Daemon;

/// Answers with the page to open, and then with the outcome. A client that leaves cancels the login.
pub(super) async fn run(daemon: &Daemon, wanted: LogIn, client: &mut Client) -> Result<(), ApiError> {
    let server = daemon.server(&wanted.name)?;
    let login = server.begin_login().await?;
    let page =
        login.url.as_ref().filter(|url| wanted.open_browser && matches!(url.scheme(), "http" | "https"));
    let browser_opened = page.is_some_and(|url| open::that_detached(url.as_str()).is_ok());
    client.accept(&LoginBegun { url: login.url.as_ref().map(ToString::to_string), browser_opened }).await;
    tokio::select! {
        outcome = server.finish_login(login) => {
            write_line(&mut client.output, &LoginEnded { error: outcome.err().map(|error| daemon.redacted(error)) }).await;
        }
        () = cancelled(&mut client.input) => {}
    }
    Ok(())
}

impl Answer for LogOut {
    async fn answer(self, daemon: &Daemon) -> Result<(), ApiError> {
        daemon.server(&self.name)?.logout().await
    }
}

impl Answer for GetClientMetadata {
    async fn answer(self, daemon: &Daemon) -> Result<RawResult, ApiError> {
        Ok(RawResult(daemon.server(&self.name)?.client_metadata().await?.into()))
    }
}
