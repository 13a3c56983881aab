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
    for (name, members) in &view.profiles {
        menu = menu.item(&profile_menu(app, name, members, view)?);
    }
    if !view.profiles.is_empty() {
        menu = menu.separator();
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
        format!("{} — {state}", as_label(name)),
        true,
        &[
            &item(app, Action::Start(name.to_owned()), "Start", can_start(state))?,
            &item(app, Action::Stop(name.to_owned()), "Stop", can_stop(state))?,
            &item(app, Action::Restart(name.to_owned()), "Restart", can_stop(state))?,
            &item(app, Action::ShowLog(name.to_owned()), "Show log", true)?,
        ],
    )
}

fn profile_menu(app: &AppHandle, name: &str, members: &[String], view: &View) -> tauri::Result<Submenu<Wry>> {
    let menu = Submenu::new(app, format!("Profile {}", as_label(name)), true)?;
    for (server, _) in &view.servers {
        let is_member = members.contains(server);
        let action =
            Action::SwitchMember { profile: name.to_owned(), server: server.clone(), is_member: !is_member };
        menu.append(&CheckMenuItem::with_id(
            app,
            action.id(),
            as_label(server),
            true,
            is_member,
            None::<&str>,
        )?)?;
    }
    Ok(menu)
}

/// A single `&` would mark a mnemonic. The menu library escapes `_` by itself.
fn as_label(name: &str) -> String {
    name.replace('&', "&&")
}

fn item(app: &AppHandle, action: Action, label: &str, enabled: bool) -> tauri::Result<MenuItem<Wry>> {
    MenuItem::with_id(app, action.id(), label, enabled, None::<&str>)
}
