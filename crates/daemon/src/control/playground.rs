//! The window's own requests to a server.

use mcpdeck_api::*;
use mcpdeck_gateway::{Conversation, ListWatch, Playground};

use super::{Answer, Client, cancelled, write_line};
use crate::daemon::Daemon;

// Both streams are accepted before the server starts, because the window can cancel only an accepted stream.

pub(super) async fn list(daemon: &Daemon, wanted: WatchList, client: &mut Client) -> Result<(), ApiError> {
    let server = daemon.server(&wanted.name)?;
    client.accept(&()).await;
    let Client { input, output } = client;
    let listing = async {
        let mut watch = match Playground::open(&server).await {
            Ok(playground) => ListWatch::new(playground, wanted.kind),
            Err(error) => {
                return write_line(output, &Listing { entries: Vec::new(), error: Some(error) }).await;
            }
        };
        loop {
            write_line(output, &watch.read().await).await?;
            watch.changed().await;
        }
    };
    tokio::select! {
        _ = listing => {}
        () = cancelled(input) => {}
    }
    Ok(())
}

pub(super) async fn send(daemon: &Daemon, wanted: SendRequest, client: &mut Client) -> Result<(), ApiError> {
    let server = daemon.server(&wanted.name)?;
    let params = Conversation::check(&wanted.method, wanted.params)?;
    client.accept(&()).await;
    let Client { input, output } = client;
    let sending = async {
        let (conversation, mut happenings) = match Playground::open(&server).await {
            Ok(playground) => Conversation::new(playground, wanted.wants_logs),
            Err(error) => return write_line(output, &Happening::Failed { error }).await.unwrap_or(()),
        };
        let telling = async {
            while let Some(happening) = happenings.recv().await {
                write_line(output, &happening).await;
            }
        };
        tokio::join!(Box::pin(conversation.run(&wanted.method, params)), telling);
    };
    tokio::select! {
        () = sending => {}
        () = cancelled(input) => {}
    }
    Ok(())
}

impl Answer for GetOffer {
    async fn answer(self, daemon: &Daemon) -> Result<Offer, ApiError> {
        Ok(Playground::open(&daemon.server(&self.name)?).await?.offer())
    }
}

impl Answer for ReplyToQuestion {
    async fn answer(self, daemon: &Daemon) -> Result<(), ApiError> {
        daemon.services().questions.reply(&self.id, self.result)
    }
}

impl Answer for ListSavedRequests {
    async fn answer(self, daemon: &Daemon) -> Result<SavedRequests, ApiError> {
        Ok(SavedRequests { requests: daemon.server(&self.name)?.saved_requests().await })
    }
}

impl Answer for SaveRequest {
    async fn answer(self, daemon: &Daemon) -> Result<SavedRequest, ApiError> {
        daemon.server(&self.name)?.save_request(self.request).await
    }
}

impl Answer for DeleteSavedRequest {
    async fn answer(self, daemon: &Daemon) -> Result<(), ApiError> {
        daemon.server(&self.name)?.forget_requests(Some(&self.request)).await;
        Ok(())
    }
}
