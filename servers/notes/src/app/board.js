// Notes are outsiders' text, so they enter the page by `textContent` only. (`untrusted-content`)

const [status, list, more, template] = ["status", "notes", "more", "card"].map((id) => document.getElementById(id));
const waiting = new Map();
let lastId = 0;
let nextPage = {};

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

function request(method, params) {
  const id = ++lastId;
  send({ id, method, params });
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

function structured(result) {
  if (result.isError) throw new Error(result.content[0].text);
  return result.structuredContent;
}

const callTool = async (name, args) => structured(await request("tools/call", { name, arguments: args }));

const reporting = (action) => async (input) => {
  try {
    await action(input);
  } catch (error) {
    status.textContent = error.message;
  }
};

function card(note) {
  const item = template.content.firstElementChild.cloneNode(true);
  const part = (name) => item.querySelector(`.${name}`);
  part("title").textContent = note.title;
  part("tags").append(...note.tags.map((tag) => Object.assign(document.createElement("span"), { textContent: tag })));
  part("excerpt").textContent = part("text").textContent = note.excerpt;
  part("origin").textContent = `${new Date(note.updated_at).toLocaleString()} · source: ${note.source}`;
  const details = item.querySelector("details");
  details.ontoggle = reporting(async () => {
    if (details.open) part("text").textContent = (await callTool("read_note", { id: note.id })).text;
  });
  return item;
}

function showPage({ notes, next_cursor }) {
  list.append(...notes.map(card));
  status.textContent = list.children.length ? "" : "No notes here yet.";
  nextPage.cursor = next_cursor;
  more.hidden = !next_cursor;
}

function applyTheme({ theme } = {}) {
  if (theme) document.documentElement.style.colorScheme = theme;
}

const notifications = new Map(
  Object.entries({
    "ui/notifications/tool-input": (params) => {
      nextPage = { tag: params.arguments?.tag };
      document.querySelector("h1").textContent = nextPage.tag ? `Notes tagged ${nextPage.tag}` : "Notes";
    },
    "ui/notifications/tool-result": reporting((result) => {
      list.replaceChildren();
      showPage(structured(result));
    }),
    "ui/notifications/tool-cancelled": () => (status.textContent = "The call was cancelled."),
    "ui/notifications/host-context-changed": applyTheme,
  }),
);

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (!method) {
    waiting.get(id)?.[error ? "reject" : "resolve"](error ?? result);
    waiting.delete(id);
  } else if (id === undefined) notifications.get(method)?.(params);
  else if (method === "ping" || method === "ui/resource-teardown") send({ id, result: {} });
  else send({ id, error: { code: -32601, message: "Method not found" } });
});

more.onclick = reporting(async () => {
  more.disabled = true;
  showPage(await callTool("show_notes", nextPage).finally(() => (more.disabled = false)));
});

reporting(async () => {
  const appInfo = { name: "mcpdeck-notes-board", version: "1" };
  const host = await request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" });
  applyTheme(host.hostContext);
  send({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(() => {
    send({ method: "ui/notifications/size-changed", params: { height: document.body.scrollHeight } });
  }).observe(document.body);
})();
