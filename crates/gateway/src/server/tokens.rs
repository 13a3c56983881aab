//! What a server's definitions cost. Each content is counted once, by one helper process at a time.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use mcpdeck_api::{ApiError, Offered, TOKEN_HELPER_SUBCOMMAND, TOKENIZER, TokenCost, TokenTotal};
use mcpdeck_protocol::Caller;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::catalog::Catalog;
use super::launch::digest;
use super::{Route, Server};
use crate::helper::Helper;

/// The count gives way to the call that started the server, and a burst of changes is counted once.
const PAUSE: Duration = Duration::from_secs(1);
const DEADLINE: Duration = Duration::from_secs(30);
const MAX_NAME_BYTES: usize = 256;

/// The last count, and the key under which its parts are remembered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Counted {
    key: String,
    pub total: TokenTotal,
}

impl Server {
    /// Waits for a count that is due. None if the server has not listed its tools yet.
    pub async fn token_cost(&self) -> Option<TokenCost> {
        let _ = self.count_if_due().await;
        let key = self.state.lock().summary.tokens.as_ref()?.key.clone();
        self.memory.token_cost(&key).await
    }

    /// Like [`Server::token_cost`], but starts a server that has not listed its tools yet.
    pub async fn fetch_token_cost(self: &Arc<Self>) -> Result<Option<TokenCost>, ApiError> {
        if let Some(cost) = self.token_cost().await {
            return Ok(Some(cost));
        }
        let catalog = Route::main(self).current_catalog(&Arc::new(Caller::deck())).await;
        if let Some(catalog) = catalog.map_err(|failure| failure.to_api(&self.name))? {
            self.count_soon(&catalog);
        }
        self.count_if_due().await.map_err(|error| {
            ApiError::failed(format!("cannot count the tokens of server {:?}: {error}", self.name))
        })?;
        Ok(self.token_cost().await)
    }

    pub(super) fn count_soon(self: &Arc<Self>, catalog: &Arc<Catalog>) {
        if self.state.lock().uncounted.replace(Arc::clone(catalog)).is_none() {
            let server = Arc::clone(self);
            tokio::spawn(async move {
                while server.state.lock().uncounted.is_some() {
                    sleep(PAUSE).await;
                    let _ = server.count_if_due().await;
                }
            });
        }
    }

    async fn count_if_due(&self) -> io::Result<()> {
        if self.state.lock().uncounted.is_none() {
            return Ok(());
        }
        let _turn = self.services.counting_tokens.lock().await;
        let Some(catalog) = self.state.lock().uncounted.clone() else { return Ok(()) };
        let counted = self.count(&catalog).await;
        let is_still_wanted = {
            let uncounted = &mut self.state.lock().uncounted;
            // A newer catalog stays due. With none, the server was removed or defined anew meanwhile.
            uncounted.take_if(|due| Arc::ptr_eq(due, &catalog)).is_some() || uncounted.is_some()
        };
        if is_still_wanted {
            self.update_summary(|summary| summary.tokens = counted.as_ref().ok().cloned());
        }
        counted.map(drop).inspect_err(|error| self.log.remark(&format!("cannot count tokens: {error}")))
    }

    async fn count(&self, catalog: &Catalog) -> io::Result<Counted> {
        let offered = Offered {
            tools: catalog.tools().unwrap_or_default(),
            instructions: catalog.identity.instructions(),
        };
        let key = digest(&(TOKENIZER, &offered));
        let cost = match self.memory.token_cost(&key).await {
            Some(cost) => cost,
            None => {
                let mut helper = Helper::start(TOKEN_HELPER_SUBCOMMAND)?;
                let mut cost = timeout(DEADLINE, helper.ask::<TokenCost>(&offered)).await??;
                for tool in &mut cost.tools {
                    tool.name = self.services.excerpt(&tool.name, MAX_NAME_BYTES);
                }
                self.memory.keep_token_cost(&key, &cost);
                cost
            }
        };
        Ok(Counted { key, total: TokenTotal { tokenizer: cost.tokenizer, total: cost.total } })
    }
}
