/// Text that someone must judge by its sight: on one line, with each invisible character spelled out.
pub fn revealed(text: &str) -> String {
    let is_plain = |character: char| character == ' ' || character.is_ascii_graphic();
    // Behind a letter, a combining mark counts as printable.
    let is_printable = |character: char| format!("a{character}").escape_debug().count() == 2;
    let shown = |character: char| match is_plain(character) || is_printable(character) {
        true => character.to_string(),
        false => character.escape_default().to_string(),
    };
    text.chars().map(shown).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_cannot_be_seen_is_spelled_out() {
        assert_eq!(super::revealed("\"नमस्ते\" \\ 笔记"), "\"नमस्ते\" \\ 笔记");
        assert_eq!(
            super::revealed("a\u{200b}\u{202e}\u{e0041}\u{1b}\n"),
            "a\\u{200b}\\u{202e}\\u{e0041}\\u{1b}\\n"
        );
    }
}
