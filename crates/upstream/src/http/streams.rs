//! The three event streams: a call's own, a legacy session's standalone one, and that of HTTP+SSE.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use mcpdeck_protocol::Message;
use reqwest::header::{ACCEPT, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Response, StatusCode};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::Http;
use super::body::{Events, Resumption, is_event_stream, is_message};
use super::oversized::OVERSIZED;
use crate::exchange::{Fault, Notice};
use crate::link::Peer;

/// How long a stream may stay open after its answer and still leave its connection for reuse.
const LINGER: Duration = Duration::from_secs(1);
const OPEN_PATIENCE: Duration = Duration::from_secs(1);
const ENDPOINT_DEADLINE: Duration = Duration::from_secs(10);
const SHORTEST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A single miss is no reason to give a session up.
const TOLERATED_MISSES: u32 = 2;

impl Http {
    /// Reads a call's stream until its answer. A legacy server may break it off and go on under GET.
    pub(super) async fn follow_call(
        &self,
        peer: &Arc<Peer>,
        mut response: Response,
        id: u64,
    ) -> Result<(), Fault> {
        let mut resumption = Resumption::default();
        loop {
            let mut events = Events::new(response, peer.options.max_message_bytes);
            let broken = loop {
                match events.next_message(&mut resumption).await {
                    Ok(Some(text)) => peer.receive_text(text, Some(id)).await,
                    Ok(None) => break Fault::Interrupted("its event stream ended".to_owned()),
                    Err(fault @ Fault::TooLarge(_)) => return Err(fault),
                    Err(fault) => break fault,
                }
                if !peer.is_in_flight(id) {
                    peer.spawn(async move { timeout(LINGER, events.next(&mut resumption)).await });
                    return Ok(());
                }
            };
            if resumption.last_event_id.is_none() || !self.is_legacy() {
                return Err(broken);
            }
            sleep(resumption.retry.max(SHORTEST_RETRY)).await;
            response = self.get(&resumption).await.ok().filter(is_event_stream).ok_or(broken)?;
        }
    }

    /// Opens the stream on which a legacy server speaks outside of calls, and keeps it open.
    pub async fn open_standalone_stream(&self, peer: &Arc<Peer>) {
        if self.session.lock().message_url.is_some() {
            return;
        }
        let (opened, is_open) = oneshot::channel();
        let listener = Arc::clone(peer);
        peer.spawn(async move {
            listener.http()?.follow_standalone(&listener, opened).await;
            Some(())
        });
        // What the server sends before the stream is open is lost, so the first call waits for it.
        let _ = timeout(OPEN_PATIENCE, is_open).await;
    }

    /// The stream is optional, so trouble with it never fails a call. It ends if the server has no such stream.
    async fn follow_standalone(&self, peer: &Arc<Peer>, opened: oneshot::Sender<()>) {
        let (mut opened, mut resumption, mut misses, mut was_open) =
            (Some(opened), Resumption::default(), 0, false);
        loop {
            let answer = self.get(&resumption).await;
            drop(opened.take());
            misses += 1;
            match answer {
                Ok(response) if is_event_stream(&response) => {
                    (misses, was_open) = (0, true);
                    let mut events = Events::new(response, peer.options.max_message_bytes);
                    while let Ok(Some(text)) = events.next_message(&mut resumption).await {
                        peer.receive_text(text, None).await;
                    }
                }
                Ok(response) if !was_open && !is_passing(response.status()) => return,
                Ok(response) if self.has_lost_session(response.status()).await => {
                    return peer.close_unless_busy(Fault::SessionExpired);
                }
                // The server may no longer know the event that we would resume from.
                Ok(_) => resumption.last_event_id = None,
                Err(fault @ Fault::Unreachable(_)) if misses > TOLERATED_MISSES => {
                    peer.close_unless_busy(fault)
                }
                Err(_) => {}
            }
            sleep((resumption.retry.max(SHORTEST_RETRY) * (1 + misses)).min(LONGEST_PAUSE)).await;
        }
    }

    /// Switches to HTTP+SSE, if the server answers GET with the address for messages.
    pub(super) async fn open_sse(&self, peer: &Arc<Peer>) -> bool {
        let mut resumption = Resumption::default();
        let opening = async {
            let response = self.get(&resumption).await.ok().filter(is_event_stream)?;
            let mut events = Events::shortening(response, peer.options.max_message_bytes);
            let (_, address) =
                events.next(&mut resumption).await.ok()?.filter(|(kind, _)| kind == "endpoint")?;
            let url = self.target.url.join(String::from_utf8_lossy(&address).trim()).ok()?;
            // Our credentials go with each message, so the address must be the server's own.
            (url.origin() == self.target.url.origin()).then_some((events, url))
        };
        let Ok(Some((mut events, url))) = timeout(ENDPOINT_DEADLINE, opening).await else { return false };
        self.session.lock().message_url = Some(url);
        peer.options.observer.notice(Notice::HttpSse);
        let listener = Arc::clone(peer);
        peer.spawn(async move {
            // The session lasts as long as this stream.
            let fault = loop {
                match events.next(&mut resumption).await {
                    Ok(Some((kind, text))) if is_message(&kind) => listener.receive_text(text, None).await,
                    Ok(Some((kind, envelope))) if kind == OVERSIZED => {
                        listener.refuse_oversized(Message::parse(&envelope).ok())
                    }
                    Ok(Some(_)) => {}
                    Ok(None) => break Fault::Interrupted("its event stream ended".to_owned()),
                    Err(fault) => break fault,
                }
            };
            listener.close(fault);
        });
        true
    }

    async fn get(&self, resumption: &Resumption) -> Result<Response, Fault> {
        let mut headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static("text/event-stream"))]);
        let last_event_id = resumption.last_event_id.as_ref().and_then(|id| HeaderValue::try_from(id).ok());
        headers.extend(last_event_id.map(|id| (HeaderName::from_static("last-event-id"), id)));
        self.send(Method::GET, headers, Bytes::new()).await
    }
}

fn is_passing(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 409 | 429 | 500 | 502 | 503 | 504)
}
