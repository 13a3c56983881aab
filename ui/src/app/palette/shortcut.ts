// On a Mac, Control-K edits text.
const IS_MAC = navigator.userAgent.includes("Mac");

export const PALETTE_SHORTCUT = IS_MAC ? "⌘K" : "Ctrl+K";

export function isPaletteShortcut(event: KeyboardEvent): boolean {
  return event.key.toLowerCase() === "k" && (IS_MAC ? event.metaKey : event.ctrlKey) && !event.altKey;
}
