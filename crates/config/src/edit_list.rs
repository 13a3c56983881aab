//! Changes a list of texts item by item, so that the others keep their lines and comments.

use toml_edit::{Array, RawString, Value};

/// False, with nothing changed, unless `new` is what is left of `list` with further items at its end.
pub(crate) fn edit(list: &mut Array, new: &Array) -> bool {
    let texts =
        |list: &Array| list.iter().map(|item| Some(item.as_str()?.to_owned())).collect::<Option<Vec<_>>>();
    let Some((old, new)) = texts(list).zip(texts(new)) else { return false };
    if old == new {
        return true;
    }
    let kept: Vec<&String> = old.iter().filter(|item| new.contains(item)).collect();
    let indent =
        list.iter().last().and_then(|last| Some(text(last.decor().prefix()).rsplit_once('\n')?.1.to_owned()));
    let Some(indent) = indent.filter(|_| new.iter().take(kept.len()).eq(kept.iter().copied())) else {
        return false;
    };

    // A comment behind an item is held by what follows it. So each item takes over what stands before the next.
    let tail = format!(
        "{}{}",
        text(list.iter().last().and_then(|last| last.decor().suffix())),
        text(Some(list.trailing()))
    );
    let mut gaps: Vec<String> =
        list.iter().map(|item| text(item.decor().prefix()).to_owned()).chain([tail]).collect();
    let mut items: Vec<Value> = list.iter().cloned().collect();
    for place in (0..old.len()).rev().filter(|place| !new.contains(&old[*place])) {
        items.remove(place);
        let after = gaps.remove(place + 1);
        gaps[place] = format!("{}{}", first_line(&gaps[place]), &after[first_line(&after).len()..]);
    }
    for item in &new[kept.len()..] {
        let tail = gaps.pop().unwrap_or_default();
        gaps.extend([format!("{}\n{indent}", first_line(&tail)), tail[first_line(&tail).len()..].to_owned()]);
        items.push(item.into());
    }
    list.clear();
    list.set_trailing(gaps.pop().unwrap_or_default());
    list.set_trailing_comma(true);
    items.into_iter().zip(gaps).for_each(|(item, gap)| list.push_formatted(item.decorated(gap, "")));
    true
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

fn first_line(gap: &str) -> &str {
    gap.split(['\r', '\n']).next().unwrap_or_default()
}
