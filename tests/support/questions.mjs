// What a server can ask a host.

export const ALL_CAPABILITIES = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };

export const elicit = (message) => ({
  method: "elicitation/create",
  params: { mode: "form", message, requestedSchema: { type: "object", properties: {} } },
});
export const VISIT = {
  method: "elicitation/create",
  params: { mode: "url", message: "Sign in", url: "https://site.example/in" },
};
export const SAMPLE = {
  method: "sampling/createMessage",
  params: { messages: [], maxTokens: 1, includeContext: "thisServer" },
};
export const ROOTS = { method: "roots/list" };

/** Calls a tool as a raw host of either era, and answers each question with what `reply` gives. */
export async function converse(host, name, args, reply) {
  if (host.era === "legacy") {
    const id = host.begin("tools/call", { name, arguments: args });
    for (;;) {
      const message = await host.inbox.take((message) =>
        message.method ? "id" in message : message.id === id,
      );
      if (!message.method) return message;
      host.send({ jsonrpc: "2.0", id: message.id, result: reply(message) });
    }
  }
  for (let retry = {}; ;) {
    const answer = await host.call(name, args, retry);
    if (answer.result?.resultType !== "input_required") return answer;
    const { inputRequests, requestState } = answer.result;
    const inputResponses = Object.fromEntries(
      Object.entries(inputRequests).map(([key, request]) => [key, reply(request)]),
    );
    retry = { inputResponses, requestState };
  }
}
