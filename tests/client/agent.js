// An agent for the end-to-end tests, on the official MCP clients with their defaults.
// Usage: agent.js legacy|modern URL, or agent.js legacy|modern PROGRAM [ARGUMENT...]
// Reads one command a line, and prints one event a line. The token is in COUNTERSIGN_TOKEN.
import { createInterface } from "node:readline";

// The modern client needs this to show a form, and Debian 12's Node 18 lacks it.
Object.defineProperty(Array.prototype, "toReversed", {
  value() {
    return [...this].reverse();
  },
});

const [era, target, ...args] = process.argv.slice(2);
const token = process.env.COUNTERSIGN_TOKEN;
// With CAN_SHOW_FORMS set it reports each form as the event "form", and waits for an "answer".
const showsForms = Boolean(process.env.CAN_SHOW_FORMS);
const isModern = era === "modern";
const report = (event) => console.log(JSON.stringify(event));

const modules = isModern
  ? ["client", "client/stdio"]
  : ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js"];
const { Client, StdioClientTransport, StreamableHTTPClientTransport, ElicitRequestSchema } = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))),
);

const client = new Client(
  { name: "test-agent", version: "1" },
  {
    ...(isModern && { versionNegotiation: { mode: "auto" } }),
    capabilities: showsForms ? { elicitation: {} } : {},
    listChanged: { tools: { onChanged: (_, tools) => report({ id: "toolsChanged", tools }) } },
  },
);
const openForms = [];
if (showsForms) {
  client.setRequestHandler(isModern ? "elicitation/create" : ElicitRequestSchema, ({ params }) => {
    report({ id: "form", result: params });
    return new Promise((resolve) => openForms.push(resolve));
  });
}
const transport = target.startsWith("http")
  ? new StreamableHTTPClientTransport(new URL(target), {
      requestInit: { headers: { Authorization: `Bearer ${token}` } },
    })
  : new StdioClientTransport({ command: target, args, env: { COUNTERSIGN_TOKEN: token } });

const reportOutcome = (id, promise) =>
  promise.then(
    (result) => report({ id, result }),
    (error) => report({ id, error: String(error) }),
  );
await reportOutcome(
  "connect",
  client.connect(transport).then(() => client.getNegotiatedProtocolVersion?.() ?? "legacy"),
);

const controllers = new Map();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "cancel") {
    controllers.get(id).abort();
    continue;
  }
  if (method === "answer") {
    openForms.shift()(params);
    continue;
  }
  const { signal } = controllers.set(id, new AbortController()).get(id);
  const takesResultSchema = method === "callTool" && !isModern;
  reportOutcome(id, client[method](params, ...(takesResultSchema ? [undefined] : []), { signal }));
}
await client.close();
