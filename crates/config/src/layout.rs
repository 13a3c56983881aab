//! Changes to the file's text that must leave every other byte where it is.

use std::ops::Range;

use toml_edit::{Document, Item, Key, Table};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Gives edited text the byte order mark and the line ends of the original. Those inside strings are values, and stay.
pub(crate) fn in_style_of(original: &str, edited: &str) -> String {
    let edited = edited.trim_start_matches(BYTE_ORDER_MARK);
    let line_end = line_ends(original).next().map_or("\n", |span| &original[span]);
    let mut text = if original.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" }.to_owned();
    let mut from = 0;
    for span in line_ends(edited) {
        text.extend([&edited[from..span.start], line_end]);
        from = span.end;
    }
    text + &edited[from..]
}

fn line_ends(text: &str) -> impl Iterator<Item = Range<usize>> {
    let tokens = Source::new(text).lex().filter(|token| token.kind() == TokenKind::Newline);
    tokens.map(|token| token.span().start()..token.span().end())
}

/// The text without a server's lines and the comments directly above them. Other comments are not its own, and stay.
///
/// `None` if the server has no lines of its own, because `servers` is an inline table.
pub fn without_server(text: &str, name: &str) -> Option<String> {
    without_entry(text, "servers", name)
}

pub(crate) fn without_entry(text: &str, section: &str, name: &str) -> Option<String> {
    let document = Document::parse(text).ok()?;
    Some(without(text, document.get(section)?.as_table()?.get_key_value(name)?))
}

/// The same for the `[export]` table.
pub fn without_export(text: &str) -> Option<String> {
    Some(without(text, Document::parse(text).ok()?.as_table().get_key_value("export")?))
}

/// The same for one `[[policy]]` table.
pub(crate) fn without_rule(text: &str, place: usize) -> Option<String> {
    let mut spans = Vec::new();
    collect_table_spans(
        Document::parse(text).ok()?.get("policy")?.as_array_of_tables()?.get(place)?,
        &mut spans,
    );
    Some(without_lines(text, spans))
}

fn without(text: &str, (key, item): (&Key, &Item)) -> String {
    let mut spans = Vec::new();
    collect_spans(key, item, &mut spans);
    without_lines(text, spans)
}

fn without_lines(text: &str, spans: Vec<Range<usize>>) -> String {
    let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let lines: Vec<&str> = text[start..].split_inclusive('\n').collect();
    let line_starts: Vec<usize> = lines
        .iter()
        .scan(start, |offset, line| Some(std::mem::replace(offset, *offset + line.len())))
        .collect();
    let line_of = |offset: usize| line_starts.partition_point(|start| *start <= offset) - 1;
    let mut is_kept = vec![true; lines.len()];
    for span in spans {
        let own = line_of(span.start);
        // A line that ends a multi-line string can look like a comment.
        let is_comment = |line: &&&str| {
            line.trim_start().starts_with('#') && !line.contains("\"\"\"") && !line.contains("'''")
        };
        let comments = lines[..own].iter().rev().take_while(is_comment).count();
        // Comments that open the file are about the file.
        let first = if comments == own { own } else { own - comments };
        let follows_blank =
            lines[own].trim_start().starts_with('[') && first > 0 && lines[first - 1].trim().is_empty();
        is_kept[first - usize::from(follows_blank)..=line_of(span.end - 1)].fill(false);
    }
    let kept = lines.into_iter().zip(is_kept).filter_map(|(line, is_kept)| is_kept.then_some(line));
    std::iter::once(&text[..start]).chain(kept).collect()
}

/// Where each header and each `key = value` of an item stands.
fn collect_spans(key: &Key, item: &Item, spans: &mut Vec<Range<usize>>) {
    let Some(table) = item.as_table() else {
        return spans.extend(key.span().zip(item.span()).map(|(key, value)| key.start..value.end));
    };
    collect_table_spans(table, spans);
}

fn collect_table_spans(table: &Table, spans: &mut Vec<Range<usize>>) {
    if !table.is_implicit() && !table.is_dotted() {
        spans.extend(table.span().map(|header| header.start..header.start + 1));
    }
    for (key, item) in table.iter().filter_map(|(name, _)| table.get_key_value(name)) {
        collect_spans(key, item, spans);
    }
}
