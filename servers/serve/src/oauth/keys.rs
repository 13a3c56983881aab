//! The issuer's signing keys, fetched on first need and again when they are old or a token names a new one.

use std::time::{Duration, Instant};

use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::Jwk;

use super::issuer::Issuer;
use super::token::Rejection;
use crate::log;
use crate::rate_limit::RateLimit;

const REFRESH_AFTER: Duration = Duration::from_secs(10 * 60);
/// While the issuer is down, its last keys serve for this long.
const TRUSTED_FOR: Duration = Duration::from_secs(60 * 60);
/// Anyone can send a token with an unknown key id, and must not make us flood the issuer.
const FETCH_INTERVAL: Duration = Duration::from_secs(10);
const FETCH_BURST: u32 = 3;

pub(super) struct Keys {
    pub issuer: Issuer,
    client: reqwest::Client,
    known: parking_lot::Mutex<Option<(Instant, Vec<Jwk>)>>,
    /// Held during a fetch, so requests that come together share one.
    fetches: tokio::sync::Mutex<RateLimit>,
}

impl Keys {
    pub fn new(issuer: Issuer) -> anyhow::Result<Self> {
        let fetches = RateLimit::new(FETCH_INTERVAL, FETCH_BURST, Instant::now()).into();
        Ok(Self { client: issuer.client()?, issuer, known: None.into(), fetches })
    }

    pub async fn find(&self, id: Option<&str>) -> Result<DecodingKey, Rejection> {
        if let Ok(key) = self.known(id, REFRESH_AFTER) {
            return Ok(key);
        }
        let mut fetches = self.fetches.lock().await;
        if self.known(id, REFRESH_AFTER).is_err() && fetches.take(Instant::now()).is_ok() {
            match self.issuer.fetch_keys(&self.client).await {
                Ok(keys) => *self.known.lock() = Some((Instant::now(), keys)),
                Err(error) => log::line(format_args!("error: cannot get the issuer's keys: {error:#}")),
            }
        }
        self.known(id, TRUSTED_FOR)
    }

    fn known(&self, id: Option<&str>, max_age: Duration) -> Result<DecodingKey, Rejection> {
        let known = self.known.lock();
        let (_, keys) = known.as_ref().filter(|(at, _)| at.elapsed() < max_age).ok_or(Rejection::NoKeys)?;
        let key = match (id, keys.as_slice()) {
            (None, [only]) => Some(only),
            _ => keys.iter().find(|key| key.common.key_id.as_deref() == id),
        };
        key.and_then(|key| DecodingKey::from_jwk(key).ok())
            .ok_or(Rejection::Invalid("The token's key is not one of the issuer's."))
    }
}
