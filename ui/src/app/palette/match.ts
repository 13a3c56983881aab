/** The items whose label has each typed word, those where more words start a word of the label first. */
export function matching<Item extends { label: string }>(items: Item[], typed: string): Item[] {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  return items
    .map((item) => ({ item, label: item.label.toLowerCase() }))
    .filter(({ label }) => words.every((word) => label.includes(word)))
    .map(({ item, label }) => ({
      item,
      starts: words.filter((word) => ` ${label}`.includes(` ${word}`)).length,
    }))
    .sort((one, other) => other.starts - one.starts)
    .map(({ item }) => item);
}
