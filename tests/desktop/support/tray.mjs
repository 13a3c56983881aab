import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { passes } from "./passes.mjs";

/** The tray as a desktop's panel meets it: over D-Bus. */
export class Tray {
  #env;

  constructor(env) {
    this.#env = env;
  }

  async pid() {
    return (await this.#owner()).pid;
  }

  /** The items as `{ id, label, enabled, checked, items }`, without separators. */
  async menu() {
    const { data } = await this.#callMenu("GetLayout", "iias", "0", "-1", "0");
    return toItem(data[1]).items;
  }

  async labels() {
    return (await this.menu()).map(({ label }) => label);
  }

  shows(label) {
    return passes(async () => {
      const labels = await this.labels();
      assert.ok(labels.includes(label), `expected "${label}" in: ${labels.join(" | ")}`);
    });
  }

  /** Clicks the item at the end of a path of labels, once it is there and enabled. */
  click(...path) {
    return passes(async () => {
      const root = { items: await this.menu() };
      const item = path.reduce((parent, label) => parent?.items.find((item) => item.label === label), root);
      assert.ok(item?.enabled, `cannot click ${path.join(" > ")} in: ${JSON.stringify(root.items)}`);
      await this.#callMenu("Event", "isvu", String(item.id), "clicked", "s", "", "0");
    });
  }

  async icon() {
    const { name } = await this.#owner();
    const { data } = await this.#busctl(
      "get-property",
      name,
      "/StatusNotifierItem",
      "org.kde.StatusNotifierItem",
      "IconPixmap",
    );
    return String(data);
  }

  async #owner() {
    const owner = (await this.#busctl("list")).find(({ name }) =>
      name.startsWith("org.kde.StatusNotifierItem-"),
    );
    assert.ok(owner, "there is no tray icon on the bus");
    return owner;
  }

  async #callMenu(...call) {
    return this.#busctl("call", (await this.#owner()).name, "/MenuBar", "com.canonical.dbusmenu", ...call);
  }

  async #busctl(...args) {
    const options = [`--address=${this.#env.DBUS_SESSION_BUS_ADDRESS}`, "--json=short", "--"];
    const { stdout } = await promisify(execFile)("busctl", [...options, ...args], { env: this.#env });
    return stdout && JSON.parse(stdout);
  }
}

function toItem([id, properties, children]) {
  return {
    id,
    label: properties.label?.data,
    enabled: properties.enabled?.data ?? true,
    checked: properties["toggle-state"]?.data === 1,
    items: children.map(({ data }) => toItem(data)).filter(({ label }) => label),
  };
}
