//! The window's size and place, remembered from one opening to the next.

use mcpdeck_config::Paths;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::{
    AppHandle, LogicalPosition, LogicalSize, Manager, Monitor, WebviewWindow, WebviewWindowBuilder,
    WindowEvent, Wry,
};

use crate::saved;

/// So much of the title bar must be on a screen.
const GRIP: f64 = 100.0;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Place {
    /// While it was last not maximized.
    bounds: Option<(LogicalPosition<f64>, LogicalSize<f64>)>,
    is_maximized: bool,
}

pub fn build(
    app: &AppHandle,
    mut builder: WebviewWindowBuilder<'_, Wry, AppHandle>,
) -> tauri::Result<WebviewWindow> {
    let file = app.state::<Paths>().data_dir().join("window.json");
    let place: Place = saved::read(&file).unwrap_or_default();
    if let Some((corner, size)) = place.bounds {
        // Its screen may have been unplugged.
        let monitors = app.available_monitors()?;
        builder = match monitors.iter().any(|monitor| holds(monitor, corner)) {
            true => builder.position(corner.x, corner.y).inner_size(size.width, size.height),
            false => builder.center(),
        };
    }
    let window = builder.maximized(place.is_maximized).build()?;
    let (observed, place) = (window.clone(), Mutex::new(place));
    window.on_window_event(move |event| {
        // A logout closes no window, but one that was moved has most likely lost the focus since.
        if matches!(event, WindowEvent::CloseRequested { .. } | WindowEvent::Focused(false)) {
            let before = *place.lock();
            if let Ok(now) = observe(&observed, before) {
                *place.lock() = now;
                saved::write(&file, &now);
            }
        }
    });
    Ok(window)
}

fn observe(window: &WebviewWindow, before: Place) -> tauri::Result<Place> {
    if window.is_minimized()? || window.is_fullscreen()? {
        return Ok(before);
    }
    if window.is_maximized()? {
        return Ok(Place { is_maximized: true, ..before });
    }
    let scale = window.scale_factor()?;
    let bounds = (window.outer_position()?.to_logical(scale), window.inner_size()?.to_logical(scale));
    Ok(Place { bounds: Some(bounds), is_maximized: false })
}

fn holds(monitor: &Monitor, corner: LogicalPosition<f64>) -> bool {
    let start = monitor.position().to_logical::<f64>(monitor.scale_factor());
    let size = monitor.size().to_logical::<f64>(monitor.scale_factor());
    (0.0..size.width).contains(&(corner.x + GRIP - start.x))
        && (0.0..size.height - GRIP).contains(&(corner.y - start.y))
}
