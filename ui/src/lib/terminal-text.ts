import stripAnsi from "strip-ansi";

const CONTROL_PICTURES = 0x2400;

/** A program's output without escape codes. Other control characters become visible symbols. */
export function plainText(output: string): string {
  return stripAnsi(output.replace(/\r$/, "")).replace(/(?!\t)\p{Cc}/gu, (control) => {
    const code = control.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : "\uFFFD";
  });
}
