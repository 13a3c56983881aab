//! Hands one notification to the desktop, as plain text.

use notify_rust::Notification;
use notify_rust::error::Result;

const MAX_CHARACTERS: usize = 240;

pub fn show(title: &str, body: &str) -> Result<()> {
    let mut body = one_line(body);
    if reads_markup()? {
        body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    }
    Notification::new().appname("mcpdeck").summary(&one_line(title)).body(&body).show().map(drop)
}

fn one_line(text: &str) -> String {
    let mut characters = text.chars().map(|character| if character.is_control() { ' ' } else { character });
    let kept: String = characters.by_ref().take(MAX_CHARACTERS).collect();
    if characters.next().is_some() { kept + "…" } else { kept }
}

/// Only in the body: by the specification a title is always plain.
#[cfg(all(unix, not(target_os = "macos")))]
fn reads_markup() -> Result<bool> {
    Ok(notify_rust::get_capabilities()?.iter().any(|capability| capability == "body-markup"))
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
fn reads_markup() -> Result<bool> {
    Ok(false)
}
