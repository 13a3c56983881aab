// JSON as it is spelled. `JSON.parse` would round large numbers and reorder keys.

export interface JsonNode {
  key: string | null;
  /** A string's value, any other value as it is spelled, or the bracket that opens the children. */
  text: string;
  /** An empty object or array is a literal. */
  kind: "string" | "literal" | "container";
  children: JsonNode[];
}

const LITERAL = /[^\s,\]}]+/y;

/** Undefined unless `text` is valid JSON. */
export function parseTree(text: string): JsonNode | undefined {
  if (syntaxErrorIn(text)) return undefined;
  const top = container("[", []);
  const open = [top];
  let key: string | null = null;
  for (let at = 0; at < text.length;) {
    const [first = "", parent = top, start] = [text[at], open.at(-1), at++];
    const add = (node: JsonNode) => {
      parent.children.push(Object.assign(node, { key }));
      key = null;
      return node;
    };
    if (first === "{" || first === "[") {
      open.push(add({ key: null, text: first, kind: "container", children: [] }));
    } else if (first === "}" || first === "]") {
      if (open.pop()?.children.length === 0)
        Object.assign(parent, { kind: "literal", text: parent.text + first });
    } else if (first === '"') {
      while (text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      const value = JSON.parse(text.slice(start, ++at)) as string;
      if (parent.text === "{" && key === null) key = value;
      else add(string(value));
    } else if (!/[\s,:]/.test(first)) {
      LITERAL.lastIndex = start;
      at = start + add(literal(LITERAL.exec(text)?.[0] ?? first)).text.length;
    }
  }
  return top.children[0];
}

export function syntaxErrorIn(text: string): string | undefined {
  try {
    JSON.parse(text);
  } catch (error) {
    return (error as Error).message;
  }
}

/** Indented by two spaces. */
export function spell({ kind, text, children }: JsonNode, margin = ""): string {
  if (kind !== "container") return kind === "string" ? JSON.stringify(text) : text;
  const inner = `${margin}  `;
  const line = (child: JsonNode) =>
    `${inner}${text === "{" ? `${JSON.stringify(child.key)}: ` : ""}${spell(child, inner)}`;
  return `${text}\n${children.map(line).join(",\n")}\n${margin}${text === "{" ? "}" : "]"}`;
}

export const string = (text: string): JsonNode => ({ key: null, text, kind: "string", children: [] });
export const literal = (text: string): JsonNode => ({ key: null, text, kind: "literal", children: [] });

export function container(bracket: "{" | "[", children: JsonNode[]): JsonNode {
  if (children.length === 0) return literal(bracket === "{" ? "{}" : "[]");
  return { key: null, text: bracket, kind: "container", children };
}

export function opensWith(node: JsonNode | undefined, bracket: "{" | "["): boolean {
  return node !== undefined && node.kind !== "string" && node.text.startsWith(bracket);
}

export function member(object: JsonNode | undefined, key: string): JsonNode | undefined {
  return object?.children.findLast((child) => child.key === key);
}

/** The member stays where it stood. With no value, it is removed. */
export function withMember(object: JsonNode | undefined, key: string, value: JsonNode | undefined): JsonNode {
  const [children, added] = [object?.children ?? [], value ? [{ ...value, key }] : []];
  if (!member(object, key)) return container("{", [...children, ...added]);
  return container(
    "{",
    children.flatMap((child) => (child.key === key ? added : [child])),
  );
}
