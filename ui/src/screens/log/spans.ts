// Cuts a line of a log into pieces that each have one look.

import Anser from "anser";

import { withVisibleControls } from "../../lib/terminal-text";

const HUES = ["red", "yellow", "green", "cyan", "blue", "magenta"] as const;
const STYLES = ["bold", "dim", "italic", "underline", "strikethrough"];
/** Channels that differ by less make a grey. */
const LEAST_CHROMA = 32;
/* eslint-disable no-control-regex */
const COLOUR_CODE = /\x1b\[[\d;]*m/g;
const COLOUR_CODE_OR_CONTROL = /(\x1b\[[\d;]*m)|\p{Cc}/gu;
/* eslint-enable no-control-regex */

export type Hue = (typeof HUES)[number] | "grey";

export interface Span {
  text: string;
  colour: Hue | null;
  background: Hue | null;
  styles: string[];
  isFound: boolean;
}

/** Without colour codes. All other codes are spelled out. */
export function shownText(written: string): string {
  return withVisibleControls(written.replace(COLOUR_CODE, ""));
}

/** Finds the text as it was typed, in any case. */
export function searchFor(query: string): RegExp | null {
  return query ? new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi") : null;
}

export function toSpans(written: string, search: RegExp | null): Span[] {
  const onlyColours = written.replace(
    COLOUR_CODE_OR_CONTROL,
    (control, code?: string) => code ?? withVisibleControls(control),
  );
  const runs = Anser.ansiToJson(onlyColours, { remove_empty: true });
  const found = search
    ? runs
        .map(({ content }) => content)
        .join("")
        .matchAll(search)
    : [];
  // A match may span several colours. Its edges are taken in turn: one opens it, the next closes it.
  const edges = [...found].flatMap((match) => [match.index, match.index + match[0].length]);
  const spans: Span[] = [];
  let [at, passed] = [0, 0];
  for (const { content, fg, bg, decorations } of runs) {
    const styles = decorations.filter((style) => STYLES.includes(style));
    for (let rest = content; rest;) {
      while (edges[passed] === at) passed++;
      const text = rest.slice(0, (edges[passed] ?? Infinity) - at);
      spans.push({ text, colour: hueOf(fg), background: hueOf(bg), styles, isFound: passed % 2 === 1 });
      [at, rest] = [at + text.length, rest.slice(text.length)];
    }
  }
  return spans;
}

/** A program cannot know our background, so only the hue is its choice and the shade is the theme's. */
function hueOf(colour: string | null): Hue | null {
  if (!colour) return null;
  const [red = 0, green = 0, blue = 0] = colour.split(",").map(Number);
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < LEAST_CHROMA) return "grey";
  const turns = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) / (2 * Math.PI);
  return HUES.at(Math.round(turns * HUES.length)) ?? null;
}
