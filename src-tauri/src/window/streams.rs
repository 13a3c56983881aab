//! The daemon's streams that the page has open, each relayed by a thread.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use mcpdeck_api::{ApiError, Connection, ErrorCode};
use mcpdeck_protocol::Json;
use parking_lot::Mutex;
use serde::Serialize;
use tauri::ipc::Channel;

/// A channel queues without bound. With this pause a flood backs up to the daemon, which skips lines.
const RELAY_PAUSE: Duration = Duration::from_millis(25);

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StreamEvent {
    Items(Vec<Json>),
    End(Option<ApiError>),
}

/// Connections by channel id. A stream that the daemon has yet to accept has none.
#[derive(Clone, Default)]
pub struct Streams(Arc<Mutex<HashMap<u32, Option<Connection>>>>);

impl Streams {
    pub fn open(
        &self,
        channel: Channel<StreamEvent>,
        connect: impl FnOnce() -> Result<(Json, BufReader<Connection>), ApiError>,
    ) -> Result<Json, ApiError> {
        let id = channel.id();
        self.0.lock().insert(id, None);
        let (answer, reader) = connect().inspect_err(|_| self.cancel(id))?;
        match self.0.lock().get_mut(&id) {
            Some(slot) => *slot = Some(reader.get_ref().clone()),
            // The page went away meanwhile.
            None => return Ok(answer),
        }
        let streams = self.clone();
        let thread = thread::Builder::new().name("stream-relay".to_owned()).spawn(move || {
            relay(reader, &channel);
            streams.0.lock().remove(&id);
        });
        thread.map(|_| answer).map_err(ApiError::failed).inspect_err(|_| self.cancel(id))
    }

    pub fn cancel(&self, id: u32) {
        if let Some(Some(connection)) = self.0.lock().remove(&id) {
            connection.cancel();
        }
    }

    pub fn cancel_all(&self) {
        for connection in self.0.lock().drain().filter_map(|(_, connection)| connection) {
            connection.cancel();
        }
    }
}

fn relay(mut reader: BufReader<Connection>, channel: &Channel<StreamEvent>) {
    let error = loop {
        match next_items(&mut reader) {
            Ok(items) if items.is_empty() => break None,
            Ok(items) => {
                if channel.send(StreamEvent::Items(items)).is_err() {
                    return;
                }
                thread::sleep(RELAY_PAUSE);
            }
            Err(error) => {
                let message = format!("the connection to the mcpdeck daemon broke: {error}");
                break Some(ApiError::new(ErrorCode::Unreachable, message));
            }
        }
    };
    let _ = channel.send(StreamEvent::End(error));
}

/// Waits for one item, and adds those that have arrived with it. Empty at the end of the stream.
fn next_items(reader: &mut BufReader<Connection>) -> io::Result<Vec<Json>> {
    let mut items = Vec::new();
    while items.is_empty() || reader.buffer().contains(&b'\n') {
        let mut line = String::new();
        reader.read_line(&mut line)?;
        if !line.ends_with('\n') {
            break;
        }
        items.push(Json::parse(line)?);
    }
    Ok(items)
}
