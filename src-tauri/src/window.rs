//! The one window. Closing destroys it, which gives its memory back.

use mcpdeck_config::Paths;
use tauri::webview::PageLoadEvent;
use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindowBuilder, WindowEvent};

use crate::streams::Streams;

const LABEL: &str = "main";

/// Brings the window to the front, or makes a new one.
pub fn reopen(app: &AppHandle) {
    let app = app.clone();
    // On Windows, making a webview inside an event handler deadlocks.
    std::thread::spawn(move || {
        let shown = match app.get_webview_window(LABEL) {
            Some(window) => window.unminimize().and_then(|()| window.set_focus()),
            None => create(&app),
        };
        if let Err(error) = shown {
            eprintln!("error: cannot open the window: {error}");
        }
    });
}

pub fn create(app: &AppHandle) -> tauri::Result<()> {
    let dev_url = app.config().build.dev_url.clone().filter(|_| tauri::is_dev());
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("mcpdeck")
        .inner_size(1180.0, 760.0)
        .min_inner_size(760.0, 500.0)
        .data_directory(app.state::<Paths>().data_dir().join("webview"))
        .on_navigation(move |url| match &dev_url {
            Some(dev_url) => url.origin() == dev_url.origin(),
            None => is_embedded(url),
        })
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Started {
                window.state::<Streams>().cancel_all();
            }
        })
        .build()?;
    let streams = app.state::<Streams>().inner().clone();
    window.on_window_event(move |event| {
        if matches!(event, WindowEvent::Destroyed) {
            streams.cancel_all();
        }
    });
    Ok(())
}

fn is_embedded(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == own
}
