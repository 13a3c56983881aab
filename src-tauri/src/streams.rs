//! The daemon's streams that the page has open, each relayed by a thread.

use std::collections::HashMap;
use std::io::BufReader;
use std::sync::Arc;
use std::thread;

use mcpdeck_api::{ApiError, Connection, Items};
use mcpdeck_protocol::Json;
use parking_lot::Mutex;
use serde::Serialize;
use tauri::ipc::Channel;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StreamEvent {
    Item(Json),
    End(Option<ApiError>),
}

/// Connections by channel id. A stream that the daemon has yet to accept has none.
#[derive(Clone, Default)]
pub struct Streams(Arc<Mutex<HashMap<u32, Option<Connection>>>>);

impl Streams {
    pub fn open(
        &self,
        channel: Channel<StreamEvent>,
        connect: impl FnOnce() -> Result<BufReader<Connection>, ApiError>,
    ) -> Result<(), ApiError> {
        let id = channel.id();
        self.0.lock().insert(id, None);
        let items = Items::new(connect().inspect_err(|_| self.cancel(id))?);
        match self.0.lock().get_mut(&id) {
            Some(slot) => *slot = Some(items.connection()),
            // The page went away meanwhile.
            None => return Ok(()),
        }
        let streams = self.clone();
        thread::spawn(move || {
            relay(items, &channel);
            streams.0.lock().remove(&id);
        });
        Ok(())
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

fn relay(mut items: Items<Json>, channel: &Channel<StreamEvent>) {
    let error = loop {
        match items.next().transpose() {
            Ok(Some(item)) => {
                if channel.send(StreamEvent::Item(item)).is_err() {
                    return;
                }
            }
            end => break end.err(),
        }
    };
    let _ = channel.send(StreamEvent::End(error));
}
