//! Hands one notification to the desktop, as plain text.

use notify_rust::Notification;
use notify_rust::error::Result;

const MAX_CHARACTERS: usize = 240;

/// A notification with buttons. It is taken off the desktop when it is dropped.
pub struct Question(#[cfg(all(unix, not(target_os = "macos")))] u32);

pub fn show(title: &str, body: &str) -> Result<()> {
    plain(title, body)?.show().map(drop)
}

/// `buttons` are keys and labels. `pressed` gets the key.
#[cfg(all(unix, not(target_os = "macos")))]
pub fn ask(
    title: &str,
    body: &str,
    buttons: &[(&str, &str)],
    pressed: impl FnOnce(&str) + Send + 'static,
) -> Result<Question> {
    let mut notification = plain(title, body)?;
    buttons.iter().for_each(|(key, label)| _ = notification.action(key, label));
    let shown =
        notification.timeout(notify_rust::Timeout::Never).hint(notify_rust::Hint::Transient(true)).show()?;
    let question = Question(shown.id());
    std::thread::spawn(move || shown.wait_for_action(pressed));
    Ok(question)
}

/// The notification library has no buttons there.
#[cfg(not(all(unix, not(target_os = "macos"))))]
pub fn ask(title: &str, body: &str, _: &[(&str, &str)], _: impl FnOnce(&str)) -> Result<Question> {
    show(title, body).map(|()| Question())
}

#[cfg(all(unix, not(target_os = "macos")))]
impl Drop for Question {
    fn drop(&mut self) {
        // The waiting thread has the handle, and only a handle closes.
        if let Ok(replacement) = Notification::new().appname("mcpdeck").summary("Answered").id(self.0).show()
        {
            replacement.close();
        }
    }
}

pub fn fits(text: &str) -> bool {
    text.chars().count() <= MAX_CHARACTERS
}

fn plain(title: &str, body: &str) -> Result<Notification> {
    let mut body = one_line(body);
    if reads_markup()? {
        body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    }
    Ok(Notification::new().appname("mcpdeck").summary(&one_line(title)).body(&body).finalize())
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
