//! On HTTP+SSE all answers share one stream, so an oversized one is cut down to its envelope and the stream goes on.

use mcpdeck_protocol::{Message, Skimmer};

/// The type of the event that stands in for an oversized one.
pub(super) const OVERSIZED: &str = "mcpdeck-oversized";

pub(super) struct Shortener {
    limit: usize,
    line: Vec<u8>,
    skimmer: Option<Skimmer>,
}

impl Shortener {
    pub fn new(limit: usize) -> Self {
        Self { limit, line: Vec::new(), skimmer: None }
    }

    /// The lines that this chunk completes.
    pub fn feed(&mut self, chunk: &[u8]) -> Vec<u8> {
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let mut lines = Vec::new();
        for part in chunk.split_inclusive(is_line_end) {
            self.line.extend_from_slice(part);
            if self.skimmer.is_some() || self.line.len() > self.limit {
                let start =
                    if self.skimmer.is_none() && self.line.starts_with(b"data:") { "data:".len() } else { 0 };
                self.skimmer.get_or_insert_default().feed(&std::mem::take(&mut self.line)[start..]);
            }
            let Some(line_end) = part.last().filter(|byte| is_line_end(byte)) else { continue };
            if let Some(skimmer) = self.skimmer.take() {
                let envelope = skimmer.envelope().map_or(b"null".to_vec(), Message::encode);
                self.line =
                    [format!("event: {OVERSIZED}\ndata: ").as_bytes(), &envelope, &[*line_end]].concat();
            }
            lines.append(&mut self.line);
        }
        lines
    }
}
