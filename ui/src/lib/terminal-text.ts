import stripAnsi from "strip-ansi";

const CONTROL_PICTURES = 0x2400;

/** A program's output without escape codes. Other control characters become visible symbols. */
export function plainText(output: string): string {
  return withVisibleControls(stripAnsi(output.replace(/\r$/, "")));
}

export function plainLines(output: string): string {
  return output.split("\n").map(plainText).join("\n");
}

export function withVisibleControls(text: string): string {
  return text.replace(/(?!\t)\p{Cc}/gu, (control) => {
    const code = control.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : "\uFFFD";
  });
}

/** Evidence with nothing hidden: control and invisible characters are spelled out, and none reorders the text. */
export function revealed(text: string): string {
  const spell = (hidden: string) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`;
  return text.replace(/(?![\t\n])[\p{Cc}\p{Cf}]/gu, spell);
}
