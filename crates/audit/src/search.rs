//! BM25 over a few short texts, as a host's search for tools would rank them.

use std::collections::HashMap;

use crate::offer::words;

/// No sentence is longer, and the time of a comparison grows with it.
const MAX_TEXT_BYTES: usize = 512;
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
const FILLERS: [&str; 22] = [
    "a", "all", "an", "and", "as", "at", "by", "for", "from", "in", "is", "it", "its", "of", "on", "or",
    "that", "the", "this", "to", "tool", "with",
];

pub(crate) struct Index {
    /// For each term, how often it stands in each text.
    postings: HashMap<String, HashMap<usize, f64>>,
    lengths: Vec<f64>,
}

/// The words that carry meaning, with a final `s` taken off.
pub(crate) fn terms(text: &str) -> impl Iterator<Item = String> {
    let meaningful = words(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)])
        .into_iter()
        .filter(|word| !FILLERS.contains(&word.as_str()));
    meaningful.map(|word| word.strip_suffix('s').map_or(word.clone(), str::to_owned))
}

impl Index {
    pub fn of(texts: impl Iterator<Item = String>) -> Self {
        let mut index = Self { postings: HashMap::new(), lengths: Vec::new() };
        for (place, text) in texts.enumerate() {
            index.lengths.push(0.0);
            for term in terms(&text) {
                *index.postings.entry(term).or_default().entry(place).or_default() += 1.0;
                index.lengths[place] += 1.0;
            }
        }
        index
    }

    /// The place of the best text. `favourite` wins a tie.
    pub fn best_for(&self, query: &str, favourite: usize) -> usize {
        let count = self.lengths.len() as f64;
        let usual_length = self.lengths.iter().sum::<f64>() / count;
        let mut scores = vec![0.0; self.lengths.len()];
        for posting in terms(query).filter_map(|term| self.postings.get(&term)) {
            let rarity = (1.0 + (count - posting.len() as f64 + 0.5) / (posting.len() as f64 + 0.5)).ln();
            for (place, times) in posting {
                let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * self.lengths[*place] / usual_length;
                scores[*place] += rarity * times * (SATURATION + 1.0) / (times + SATURATION * length);
            }
        }
        (0..scores.len())
            .fold(favourite, |best, place| if scores[place] > scores[best] { place } else { best })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_word_outweighs_common_ones() {
        let texts = ["list the files", "read the files", "list the branches of files", "listTags"];
        let index = Index::of(texts.into_iter().map(str::to_owned));
        assert_eq!(
            [index.best_for("List a branches", 0), index.best_for("tag", 0), index.best_for("none", 1)],
            [2, 3, 1]
        );
    }
}
