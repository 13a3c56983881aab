//! Turns a view into the native menu.

use mcpdeck_api::State;
use tauri::menu::{Menu, MenuBuilder, MenuItem, Submenu};
use tauri::{AppHandle, Wry};

use super::action::Action;
use super::view::{Health, View};

pub fn build(app: &AppHandle, view: &View) -> tauri::Result<Menu<Wry>> {
    let headline = MenuItem::new(app, &view.headline, false, None::<&str>)?;
    let mut menu = MenuBuilder::new(app).item(&headline).separator();
    for (name, state) in &view.servers {
        menu = menu.item(&server_menu(app, name, *state)?);
    }
    if !view.servers.is_empty() {
        menu = menu.separator();
    }
    let mut quit = "Quit and stop all servers";
    if view.health == Health::Offline {
        menu = menu.text(Action::StartDaemon.id(), "Start the daemon");
        quit = "Quit";
    }
    menu.text(Action::Open.id(), "Open mcpdeck").text(Action::Quit.id(), quit).build()
}

fn server_menu(app: &AppHandle, name: &str, state: State) -> tauri::Result<Submenu<Wry>> {
    let item =
        |action: Action, label, enabled| MenuItem::with_id(app, action.id(), label, enabled, None::<&str>);
    let can_start = !matches!(state, State::Starting | State::Running | State::Disabled);
    let can_stop = !matches!(state, State::Stopped | State::Disabled);
    Submenu::with_items(
        app,
        // A single `&` would mark a mnemonic. The menu library escapes `_` by itself.
        format!("{} — {state}", name.replace('&', "&&")),
        true,
        &[
            &item(Action::Start(name.to_owned()), "Start", can_start)?,
            &item(Action::Stop(name.to_owned()), "Stop", can_stop)?,
            &item(Action::Restart(name.to_owned()), "Restart", can_stop)?,
        ],
    )
}
