use std::collections::HashMap;
use std::sync::{Arc, Weak};

use futures_util::future::join_all;
use indexmap::IndexMap;
use mcpdeck_api::ApiError;
use mcpdeck_config::Config;
use parking_lot::Mutex;

use crate::server::Server;
use crate::services::Services;

/// All servers.
pub struct Gateway {
    services: Arc<Services>,
    servers: Mutex<IndexMap<String, Arc<Server>>>,
    /// Removed servers that hosts are still connected to. They work again if the name comes back.
    removed: Mutex<HashMap<String, Weak<Server>>>,
}

impl Gateway {
    pub fn new(services: Arc<Services>) -> Self {
        Self { services, servers: Mutex::default(), removed: Mutex::default() }
    }

    pub fn services(&self) -> &Arc<Services> {
        &self.services
    }

    pub fn servers(&self) -> Vec<Arc<Server>> {
        self.servers.lock().values().cloned().collect()
    }

    pub fn server(&self, name: &str) -> Result<Arc<Server>, ApiError> {
        self.servers.lock().get(name).cloned().ok_or_else(|| ApiError::unknown_server(name))
    }

    /// Brings the servers in line with the config. Only those whose launch changed are restarted.
    pub async fn apply(&self, config: &Config) {
        self.services.set_limits(config.limits).await;
        self.services.export.apply(config.export.as_ref(), self.services.clone());
        let mut servers = IndexMap::new();
        for (name, definition) in &config.servers {
            let known = self.server(name).ok().or_else(|| self.removed.lock().remove(name)?.upgrade());
            let server = match known {
                Some(server) => server,
                None => Server::load(Arc::clone(&self.services), name, definition).await,
            };
            server.define(definition);
            servers.insert(name.clone(), server);
        }
        let old = std::mem::replace(&mut *self.servers.lock(), servers);
        let mut removed = self.removed.lock();
        removed.retain(|_, server| server.strong_count() > 0);
        for (name, server) in old.into_iter().filter(|(name, _)| !config.servers.contains_key(name)) {
            server.remove();
            removed.insert(name, Arc::downgrade(&server));
        }
        self.services.status_changed();
    }

    /// Restarts the servers that use this secret.
    pub fn secret_changed(&self, key: &str) {
        self.services.export.secret_changed(key);
        for server in self.servers().iter().filter(|server| server.definition().secret_keys().contains(key)) {
            server.relaunch("its secret changed");
        }
    }

    /// Tries again those servers that could not get their secrets.
    pub fn keychain_unlocked(&self) {
        for server in self.servers().iter().filter(|server| !server.definition().secret_keys().is_empty()) {
            server.retry_now();
        }
    }

    /// Makes each connection to an HTTP server check that it is still alive.
    pub fn woke(&self) {
        self.services.woke.send_replace(());
    }

    /// Answers the calls in flight with an error, and waits until every process is gone.
    pub async fn shut_down(&self) {
        self.services.closing.cancel();
        let removed: Vec<Arc<Server>> = self.removed.lock().values().filter_map(Weak::upgrade).collect();
        let servers = [self.servers(), removed].concat();
        join_all(
            servers
                .iter()
                .map(|server| server.end_instances("was stopped, because the mcpdeck daemon is stopping")),
        )
        .await;
        self.services.hosts_seen.save();
    }
}
