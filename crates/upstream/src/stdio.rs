use std::io;
use std::sync::Arc;
use std::time::Duration;

use mcpdeck_protocol::Frame;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::exchange::Fault;
use crate::lines::{LineReader, OutboxReader};
use crate::link::Peer;

/// A server that no longer reads may have written answers that we have not read yet.
const LAST_ANSWERS: Duration = Duration::from_millis(250);

pub(crate) fn run(
    peer: &Arc<Peer>,
    from_server: impl AsyncRead + Unpin + Send + 'static,
    to_server: impl AsyncWrite + Unpin + Send + 'static,
    queued: OutboxReader,
) {
    let (writer, reader) = (Arc::clone(peer), Arc::clone(peer));
    tokio::spawn(async move {
        // Writing goes first, so that a cancellation that was queued just before the end still leaves.
        tokio::select! {
            biased;
            _ = queued.write_to(to_server) => {
                tokio::time::sleep(LAST_ANSWERS).await;
                writer.close(Fault::Closed);
            }
            () = writer.closed.cancelled() => {}
        }
    });
    // It reads on after the link is closed: a server that is shutting down must not meet a broken pipe.
    tokio::spawn(async move {
        let limit = reader.options.max_message_bytes;
        let mut lines = LineReader::new(from_server, limit);
        let fault = loop {
            match lines.next().await {
                Ok(Some(Frame::Line(line))) => reader.receive_text(line, None).await,
                Ok(Some(Frame::Oversized(envelope))) => {
                    reader.refuse_oversized(envelope.map(|message| *message))
                }
                Err(error) if error.kind() == io::ErrorKind::TimedOut => break Fault::EndlessLine(limit),
                Ok(None) | Err(_) => break Fault::Closed,
            }
        };
        reader.close(fault);
    });
}
