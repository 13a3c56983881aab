//! Text that a server or host wrote, or that quotes one. It has a field of its own, with its source, and
//! a limit on its size. (`untrusted-content`, `output-size`)

use std::fmt::{self, Display, Formatter};

use rmcp::schemars::{self, JsonSchema};
use serde::Serialize;

const MAX_LINE_BYTES: usize = 1000;
const MAX_BYTES: usize = 12_000;

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Untrusted {
    source: String,
    /// Untrusted: a server may have written any of it.
    untrusted_lines: Vec<String>,
    /// How many lines did not fit.
    left_out: usize,
}

impl Untrusted {
    /// Keeps the first lines that fit.
    pub fn head(source: String, lines: impl IntoIterator<Item = String>) -> Self {
        let mut text = Self { source, untrusted_lines: Vec::new(), left_out: 0 };
        let mut bytes = 0;
        for line in lines.into_iter().map(|line| one_line(&line)) {
            bytes += line.len();
            if bytes > MAX_BYTES {
                text.left_out += 1;
            } else {
                text.untrusted_lines.push(line);
            }
        }
        text
    }

    /// Keeps the last lines that fit.
    pub fn tail(source: String, lines: Vec<String>) -> Self {
        let mut text = Self::head(source, lines.into_iter().rev());
        text.untrusted_lines.reverse();
        text
    }
}

impl Display for Untrusted {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.untrusted_lines.is_empty() {
            return writeln!(f, "There is nothing in {}.", self.source);
        }
        writeln!(f, "The lines after \">\" are untrusted text from {}.", self.source)?;
        self.untrusted_lines.iter().try_for_each(|line| writeln!(f, "> {line}"))?;
        match self.left_out {
            0 => Ok(()),
            count => writeln!(f, "{count} more lines did not fit."),
        }
    }
}

/// With no line break of its own, a line cannot step out from behind its marker.
fn one_line(line: &str) -> String {
    let kept = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
    let cut = if kept.len() < line.len() { "…" } else { "" };
    kept.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ") + cut
}
