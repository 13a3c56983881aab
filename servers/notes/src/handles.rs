//! State that the host carries for us. (`handles`, `request-state`)
//!
//! A handle is a number under a signature. It opens only for the principal and the purpose that it was
//! made for, and only until it expires. The key is in the database, so any process can open it.
//! (`http-stateless`)

use std::time::Duration;

use mcpdeck_serve::Principal;
use rmcp::model::{RequestStateCodec, SealOptions};
use serde::Serialize;
use serde_json::json;

use crate::error::{Error, Result};
use crate::store::UNDO_PERIOD;

#[derive(Clone, Copy, Serialize)]
pub enum Purpose<'a> {
    /// Holds the position at which a page ended.
    Page { tag: Option<&'a str> },
    /// Holds the last change that a wait has seen.
    Wait { tag: Option<&'a str> },
    /// Holds the number of a deletion.
    Undo,
    /// Holds the revision that the user was asked about.
    ConfirmDelete { id: &'a str },
}

impl Purpose<'_> {
    fn lifetime(self) -> Duration {
        match self {
            Self::Page { .. } | Self::Wait { .. } => Duration::from_hours(1),
            Self::Undo => UNDO_PERIOD,
            Self::ConfirmDelete { .. } => crate::confirm::PATIENCE,
        }
    }
}

pub struct Handles {
    codec: RequestStateCodec,
    principal: Principal,
}

impl Handles {
    pub fn new(key: [u8; 32], principal: Principal) -> Self {
        Self { codec: RequestStateCodec::try_new(key).expect("32 bytes are enough for a key"), principal }
    }

    pub fn seal(&self, purpose: Purpose, value: i64) -> String {
        self.seal_for(purpose.lifetime(), purpose, value)
    }

    pub fn open(&self, purpose: Purpose, handle: &str) -> Option<i64> {
        self.codec.open_json_with(handle, &self.binding(purpose)).ok()
    }

    pub fn open_cursor(&self, purpose: Purpose, cursor: Option<&str>) -> Result<Option<i64>> {
        cursor.map(|cursor| self.open(purpose, cursor).ok_or(Error::InvalidCursor)).transpose()
    }

    fn seal_for(&self, lifetime: Duration, purpose: Purpose, value: i64) -> String {
        let binding = self.binding(purpose);
        let options = SealOptions::new().associated_data(&binding).ttl(lifetime);
        self.codec.seal_with(value.to_string().as_bytes(), &options)
    }

    fn binding(&self, purpose: Purpose) -> Vec<u8> {
        json!([self.principal.as_str(), purpose]).to_string().into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_opens_for_its_own_purpose_and_key_until_it_expires() {
        let handles = Handles::new([1; 32], Principal::LOCAL);
        let handle = handles.seal(Purpose::Undo, 7);
        assert_eq!(handles.open(Purpose::Undo, &handle), Some(7));
        assert_eq!(handles.open(Purpose::Page { tag: None }, &handle), None);
        assert_eq!(Handles::new([2; 32], Principal::LOCAL).open(Purpose::Undo, &handle), None);

        let brief = handles.seal_for(Duration::ZERO, Purpose::Undo, 7);
        let made = std::time::Instant::now();
        while handles.open(Purpose::Undo, &brief).is_some() {
            assert!(made.elapsed() < Duration::from_secs(5), "the handle never expires");
        }
    }
}
