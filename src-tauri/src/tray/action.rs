//! What a menu item does. The item's id holds the whole action, so a click on an outdated menu stays right.

use mcpdeck_api::{ApiError, RestartServer, StartServer, StopServer};
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager};

use crate::daemon::Daemon;
use crate::window;

#[derive(Serialize, Deserialize)]
pub enum Action {
    Start(String),
    Stop(String),
    Restart(String),
    StartDaemon,
    Open,
    Quit,
}

impl Action {
    pub fn id(&self) -> String {
        serde_json::to_string(self).expect("an action holds only text")
    }

    pub fn from_id(id: &str) -> Option<Self> {
        serde_json::from_str(id).ok()
    }

    /// Runs on a thread of its own, because a start can take minutes. The outcome shows in the status.
    pub fn spawn(self, app: &AppHandle) {
        let app = app.clone();
        std::thread::spawn(move || {
            if let Err(error) = self.run(&app) {
                eprintln!("error: {error}");
            }
        });
    }

    fn run(self, app: &AppHandle) -> Result<(), ApiError> {
        let daemon = app.state::<Daemon>();
        match self {
            Self::Start(name) => drop(daemon.call(&StartServer { name })?),
            Self::Stop(name) => drop(daemon.call(&StopServer { name })?),
            Self::Restart(name) => drop(daemon.call(&RestartServer { name })?),
            Self::StartDaemon => daemon.start()?,
            Self::Open => window::reopen(app),
            Self::Quit => {
                let stopped = daemon.stop();
                app.exit(i32::from(stopped.is_err()));
                stopped?;
            }
        }
        Ok(())
    }
}
