//! Turns a view into the native menu.

use mcpdeck_api::State;
use mcpdeck_config::Paths;
use tauri::menu::{CheckMenuItem, Menu, MenuBuilder, MenuItem, Submenu};
use tauri::{AppHandle, Manager, Wry};

use super::action::Action;
use super::view::{Health, View, can_start, can_stop};
use crate::autostart;

pub fn build(app: &AppHandle, view: &View) -> tauri::Result<Menu<Wry>> {
    let headline = MenuItem::new(app, &view.headline, false, None::<&str>)?;
    let mut menu = MenuBuilder::new(app).item(&headline).separator();
    for (name, state) in &view.servers {
        menu = menu.item(&server_menu(app, name, *state)?);
    }
    if !view.servers.is_empty() {
        let any = |fits: fn(State) -> bool| view.servers.iter().any(|(_, state)| fits(*state));
        menu = menu
            .separator()
            .item(&item(app, Action::StartAll, "Start all", any(can_start))?)
            .item(&item(app, Action::StopAll, "Stop all", any(can_stop))?)
            .separator();
    }
    if view.health == Health::Offline {
        menu = menu.text(Action::StartDaemon.id(), "Start the daemon");
    }
    let is_on = autostart::is_on(&app.state::<Paths>());
    let at_login = CheckMenuItem::with_id(
        app,
        Action::StartAtLogin(!is_on).id(),
        "Start at login",
        true,
        is_on,
        None::<&str>,
    )?;
    menu = menu.text(Action::Open.id(), "Open mcpdeck").item(&at_login).separator();
    match view.health {
        Health::Offline => menu.text(Action::Quit.id(), "Quit"),
        _ => menu
            .text(Action::Quit.id(), "Quit and leave servers running")
            .text(Action::QuitAndStop.id(), "Quit and stop all servers"),
    }
    .build()
}

fn server_menu(app: &AppHandle, name: &str, state: State) -> tauri::Result<Submenu<Wry>> {
    Submenu::with_items(
        app,
        // A single `&` would mark a mnemonic. The menu library escapes `_` by itself.
        format!("{} — {state}", name.replace('&', "&&")),
        true,
        &[
            &item(app, Action::Start(name.to_owned()), "Start", can_start(state))?,
            &item(app, Action::Stop(name.to_owned()), "Stop", can_stop(state))?,
            &item(app, Action::Restart(name.to_owned()), "Restart", can_stop(state))?,
            &item(app, Action::ShowLog(name.to_owned()), "Show log", true)?,
        ],
    )
}

fn item(app: &AppHandle, action: Action, label: &str, enabled: bool) -> tauri::Result<MenuItem<Wry>> {
    MenuItem::with_id(app, action.id(), label, enabled, None::<&str>)
}
