//! Questions to the user, and values from stdin.

use std::io::{self, IsTerminal, Read};

use mcpdeck_api::ApiError;

/// Far above any secret or sensible tool call; the daemon applies the exact limits.
const MAX_INPUT_BYTES: u64 = 1024 * 1024 * 1024;

/// With no terminal there is nobody to ask, and the command itself was the order.
pub fn confirm(question: &str, yes: bool) -> Result<(), ApiError> {
    if yes || !io::stdin().is_terminal() {
        return Ok(());
    }
    match ask(&format!("{question} [y/N]")).as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(ApiError::failed("nothing was changed")),
    }
}

/// The answer in small letters.
pub fn ask(question: &str) -> String {
    eprint!("{question} ");
    io::stdin().lines().next().and_then(Result::ok).unwrap_or_default().trim().to_lowercase()
}

/// A value for each name: typed unseen, or from stdin, all of it for one name and else a line each.
pub fn secrets(names: &[String]) -> Result<Vec<String>, ApiError> {
    if io::stdin().is_terminal() || names.is_empty() {
        let ask = |name| rpassword::prompt_password(format!("Value for {name}: ")).map_err(ApiError::failed);
        return names.iter().map(ask).collect();
    }
    let text = read_stdin()?;
    Ok(match names {
        [_] => vec![text.trim_end_matches(['\r', '\n']).to_owned()],
        _ => text.lines().chain(std::iter::repeat("")).take(names.len()).map(str::to_owned).collect(),
    })
}

pub fn read_stdin() -> Result<String, ApiError> {
    let text = io::read_to_string(io::stdin().take(MAX_INPUT_BYTES))
        .map_err(|error| ApiError::invalid(format!("cannot read stdin: {error}")))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
