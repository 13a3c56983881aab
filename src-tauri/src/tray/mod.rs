//! The tray icon, kept in step with the daemon.

mod action;
mod menu;
mod view;

use std::thread;
use std::time::Duration;

use mcpdeck_api::{ApiError, Change, GetStatus, Items, WatchChanges};
use tauri::image::Image;
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager, include_image};

use self::action::Action;
use self::view::{Health, View};
use crate::daemon::Daemon;

const ID: &str = "mcpdeck";
/// A daemon that is down cannot announce its return.
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

pub fn create(app: &AppHandle) -> tauri::Result<()> {
    let shown = View::connecting();
    let icon = TrayIconBuilder::with_id(ID)
        .icon_templated(image(shown.health))
        .menu(&menu::build(app, &shown)?)
        .on_menu_event(|app, event| {
            if let Some(action) = Action::from_id(event.id().as_ref()) {
                action.spawn(app);
            }
        })
        .build(app)?;
    let tray = Tray { app: app.clone(), icon, shown };
    thread::spawn(move || tray.run());
    Ok(())
}

pub fn exists(app: &AppHandle) -> bool {
    app.tray_by_id(ID).is_some()
}

struct Tray {
    app: AppHandle,
    icon: TrayIcon,
    shown: View,
}

impl Tray {
    fn run(mut self) {
        let app = self.app.clone();
        let daemon = app.state::<Daemon>();
        loop {
            // However the stream ends, the daemon is out of reach. The window has room for the cause.
            let _ = self.follow(&daemon);
            self.show(if daemon.failed_to_start() { View::failed_to_start() } else { View::not_running() });
            thread::sleep(RECONNECT_PAUSE);
        }
    }

    fn follow(&mut self, daemon: &Daemon) -> Result<(), ApiError> {
        // Subscribing before the first read leaves no gap in which a change could be missed.
        let changes = Items::<Change>::new(daemon.open(&WatchChanges {})?.1);
        for change in std::iter::once(Ok(Change::Status)).chain(changes) {
            if change? == Change::Status {
                self.show(View::of(&daemon.call(&GetStatus {})?));
            }
        }
        Ok(())
    }

    fn show(&mut self, view: View) {
        // Replacing the menu closes it under the user's pointer.
        if view == self.shown {
            return;
        }
        match self.draw(&view) {
            Ok(()) => self.shown = view,
            Err(error) => eprintln!("error: cannot update the tray: {error}"),
        }
    }

    fn draw(&self, view: &View) -> tauri::Result<()> {
        self.icon.set_icon_templated(Some(image(view.health)))?;
        self.icon.set_tooltip(Some(format!("mcpdeck: {}", view.headline)))?;
        self.icon.set_menu(Some(menu::build(&self.app, view)?))
    }
}

/// macOS uses only the shape, and tints it to suit the menu bar.
fn image(health: Health) -> Image<'static> {
    match health {
        Health::Healthy => include_image!("icons/tray/healthy.png"),
        Health::Trouble => include_image!("icons/tray/trouble.png"),
        Health::Connecting | Health::Offline => include_image!("icons/tray/offline.png"),
    }
}
