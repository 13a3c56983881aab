// The window's addresses. They are fragments, so plain links, history and reloads work.

export const SERVER_TABS = ["overview", "metrics", "log", "warnings"] as const;
const PLAIN_SCREENS = ["servers", "add", "metrics", "warnings", "secrets"] as const;

export type ServerTab = (typeof SERVER_TABS)[number];

export type Route =
  | { screen: (typeof PLAIN_SCREENS)[number] }
  | { screen: "server"; name: string; tab?: ServerTab }
  | { screen: "edit"; name: string };

export function href({ screen, ...details }: Route): string {
  const search = new URLSearchParams(details as Record<string, string>).toString();
  return search ? `#${screen}?${search}` : `#${screen}`;
}

export function parseRoute(fragment: string): Route {
  const [screen, search] = fragment.slice(1).split("?");
  const details = new URLSearchParams(search);
  const name = details.get("name");
  if (name && screen === "edit") return { screen, name };
  if (name && screen === "server") {
    return { screen, name, tab: SERVER_TABS.find((tab) => tab === details.get("tab")) ?? "overview" };
  }
  return { screen: PLAIN_SCREENS.find((plain) => plain === screen) ?? "servers" };
}
