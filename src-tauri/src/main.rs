//! The window and the tray: a thin client of the control API.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod daemon;
mod streams;
mod tray;
mod window;

use std::process::ExitCode;
use std::{env, thread};

use anyhow::{Context, ensure};
use mcpdeck_config::Paths;
use tauri::{AppHandle, Manager, RunEvent};

use crate::daemon::Daemon;
use crate::streams::Streams;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> anyhow::Result<()> {
    ensure!(has_display(), "there is no display for the window; the `mcpdeck` command needs none");
    let paths = Paths::from_env()?;
    let mut context = tauri::generate_context!();
    if paths.home().is_some() {
        // On every platform the single-instance lock is named after the identifier.
        context.config_mut().identifier += &format!(".{}", paths.namespace());
    }
    tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| window::reopen(app)))
        .manage(Daemon::new(paths.clone()).context("cannot find the folder of mcpdeck-desktop")?)
        .manage(Streams::default())
        .manage(paths)
        .invoke_handler(tauri::generate_handler![
            commands::request,
            commands::open_stream,
            commands::cancel_stream,
            commands::start_daemon
        ])
        .setup(|app| Ok(set_up(app.handle())?))
        .build(context)?
        .run(on_event);
    Ok(())
}

fn set_up(app: &AppHandle) -> tauri::Result<()> {
    let handle = app.clone();
    thread::spawn(move || {
        if let Err(error) = handle.state::<Daemon>().start() {
            eprintln!("error: {error}");
        }
    });
    if let Err(error) = tray::create(app) {
        eprintln!("warning: there is no tray icon: {error}");
    }
    window::create(app)
}

fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        // The last window closed. Without a tray nothing could bring it back, so then the app ends.
        RunEvent::ExitRequested { code: None, api, .. } if tray::exists(app) => api.prevent_exit(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::reopen(app),
        _ => {}
    }
}

/// GTK panics without one.
fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
