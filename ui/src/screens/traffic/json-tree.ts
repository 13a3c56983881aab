// `JSON.parse` would round large numbers and reorder keys, so the tree is read from the payload's lines.

export interface JsonNode {
  key: string | null;
  /** A string's value, any other value as it is spelled, or the bracket that opens the children. */
  text: string;
  kind: "string" | "literal" | "container";
  children: JsonNode[];
}

const LINE = /^ *(?:("(?:[^"\\]|\\.)*"): )?(.*?),?$/s;

/** `text` has one value, or one closing bracket, on each line. */
export function parseTree(text: string): JsonNode | undefined {
  const top: JsonNode[] = [];
  const open = [top];
  for (const line of text.split("\n")) {
    const [, key, value = ""] = LINE.exec(line) ?? [];
    if (value === "}" || value === "]") {
      open.pop();
      continue;
    }
    const kind = value === "{" || value === "[" ? "container" : value.startsWith('"') ? "string" : "literal";
    const node: JsonNode = {
      key: key === undefined ? null : (JSON.parse(key) as string),
      text: kind === "string" ? (JSON.parse(value) as string) : value,
      kind,
      children: [],
    };
    open.at(-1)?.push(node);
    if (kind === "container") open.push(node.children);
  }
  return top[0];
}
