// The whole OAuth sign-in: the official clients, a real provider and the shipped programs.
// Usage: sign_in.js BIN-FOLDER. Needs Node 22.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as modern from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Browser, IdentityProvider } from "./identity_provider.js";

const eras = { modern, legacy: { Client, StreamableHTTPClientTransport, UnauthorizedError } };
const program = (name) => resolve(process.argv[2], name);
const everything = ["mcp:read", "mcp:write", "mcp:admin"];
const restock = { connection: "shop", query: "UPDATE products SET stock = stock + 1 WHERE id = 1" };
const count = { connection: "shop", query: "SELECT count(*) FROM products" };
const yamlTools = `
tools:
  sell_out:
    kind: sqlite-sql
    source: shop
    statement: UPDATE products SET stock = 0 WHERE id = 2
    annotations: {destructiveHint: true}
`;
const pythonTools = `
def register(server, config):
    server.tool("tidy", annotations={"destructiveHint": False})(lambda: {"ran": True})
    server.tool("greet")(lambda: {"ran": True})
`;

const provider = await IdentityProvider.start();
after(() => provider.stop());

async function until(what, holds) {
  for (const deadline = Date.now() + 60_000; !(await holds()); await sleep(100))
    assert(Date.now() < deadline, `Gave up waiting for ${what}.`);
}

async function freePort() {
  const socket = createServer().listen(0, "127.0.0.1");
  await once(socket, "listening");
  const { port } = socket.address();
  await once(socket.close(), "close");
  return port;
}

// On the demo shop's file, until the end of the test `t`.
async function startServer(t, [name, ...command], moreSettings = {}) {
  const home = mkdtempSync(join(tmpdir(), "countersign-"));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    XDG_RUNTIME_DIR: home,
    COUNTERSIGN_HOME: home,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${home}/no-bus`,
    QT_QPA_PLATFORM: "offscreen",
  };
  const run = (...words) => execFileSync(program("countersign-mcp"), words, { env, stdio: "pipe", encoding: "utf8" });
  run("serve", "--stdio", "--demo");

  const port = await freePort();
  const url = `http://127.0.0.1:${port}/mcp`;
  const dsn = `sqlite://${home}/demo-shop.db`;
  const settings = {
    version: 1,
    port,
    connections: [
      { name: "shop", dsn, query_mode: "admin" },
      { name: "archive", dsn },
    ],
    extensions: ["sales", "chores"].map((module) => ({ module, connection: "shop", scopes: ["db:read", "db:write"] })),
    oauth: { issuer: provider.issuer, resource: url, connections: ["shop", "archive"], impersonation: false },
    ...moreSettings,
  };
  writeFileSync(join(home, "settings.json"), JSON.stringify(settings));
  mkdirSync(join(home, "extensions"), { recursive: true });
  writeFileSync(join(home, "extensions/sales.yaml"), yamlTools);
  writeFileSync(join(home, "extensions/chores.py"), pythonTools);

  const server = spawn(program(name), command, { env, stdio: ["ignore", "ignore", "pipe"] });
  const exit = once(server, "exit");
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  t.after(async () => {
    server.kill();
    await exit;
    rmSync(home, { recursive: true });
  });
  await until(`${name} to listen`, () => {
    assert.equal(server.exitCode, null, log);
    return fetch(url).then(({ status }) => status === 401, () => false);
  });
  return { url, log: () => log, audit: () => run("audit", "export") };
}

const startStandalone = (t) => startServer(t, ["countersign-mcp", "serve"]);

// The official client, whose person approves every form.
class Agent {
  browser = new Browser(provider.issuer);
  forms = 0;
  #era;
  #url;
  #client;
  #transport;

  constructor(t, era, url) {
    this.#era = eras[era];
    this.#url = new URL(url);
    t.after(() => this.#client?.close());
  }

  static async signedIn(t, era, url, consent) {
    const agent = new Agent(t, era, url);
    await agent.signInFor(agent.connect(), consent);
    await agent.connect();
    return agent;
  }

  connect() {
    const isModern = this.#era === modern;
    this.#client = new this.#era.Client(
      { name: "test-agent", version: "1" },
      { capabilities: { elicitation: {} }, ...(isModern && { versionNegotiation: { mode: "auto" } }) },
    );
    this.#client.setRequestHandler(isModern ? "elicitation/create" : ElicitRequestSchema, () => {
      ++this.forms;
      return { action: "accept", content: { approve: true } };
    });
    this.#transport = new this.#era.StreamableHTTPClientTransport(this.#url, { authProvider: this.browser });
    return this.#client.connect(this.#transport);
  }

  // `attempt` must send the person to the provider. Gives the scopes that were asked for there.
  async signInFor(attempt, consent) {
    await assert.rejects(attempt, this.#era.UnauthorizedError);
    provider.consent = consent;
    const query = await this.browser.signIn();
    await this.#transport.finishAuth(this.#era === modern ? query : query.get("code"));
    return this.browser.asked.scope.split(" ").sort();
  }

  async call(name, args = {}) {
    return JSON.parse((await this.#client.callTool({ name, arguments: args })).content[0].text);
  }

  get token() {
    return this.browser.tokens().access_token;
  }
}

// 405 once the token is taken.
const probe = (url, token) => fetch(url, { headers: { Authorization: `Bearer ${token}` } });

for (const era of Object.keys(eras)) {
  test(`${era}: signs in, reads, and steps up to write and then to administer`, async (t) => {
    const server = await startStandalone(t);
    const agent = await Agent.signedIn(t, era, server.url, ["mcp:read"]);
    const { scope, resource, code_challenge_method } = agent.browser.asked;
    assert.deepEqual([scope, resource, code_challenge_method], ["mcp:read mcp:write", server.url, "S256"]);
    assert.deepEqual((await agent.call("execute_query", count)).rows, [[80]]);

    const write = () => agent.call("execute_write_query", restock);
    assert.deepEqual(await agent.signInFor(write(), everything), ["mcp:read", "mcp:write"]);
    assert.equal(agent.forms, 0);
    assert.equal((await write()).status, "committed");

    const create = () => agent.call("execute_write_query", { connection: "shop", query: "CREATE TABLE notes (text)" });
    assert.deepEqual(await agent.signInFor(create(), everything), everything.toSorted());
    assert.equal(agent.forms, 1);
    assert.equal((await create()).status, "committed");

    await until("the log", () => /"oauth:ann via test-agent".*needs the scope mcp:admin/.test(server.audit()));
    assert.doesNotMatch(server.log(), /warning/);
  });

  test(`${era}: the desktop app takes the same sign-in, and asks in its own dialog`, async (t) => {
    const { url } = await startServer(t, ["countersign"], { approval_wait_seconds: 0 });
    const agent = await Agent.signedIn(t, era, `${url}/shop`, ["mcp:read"]);
    assert.deepEqual((await agent.call("execute_query", count)).rows, [[80]]);

    await agent.signInFor(agent.call("execute_write_query", restock), everything);

    assert.equal((await agent.call("execute_write_query", restock)).status, "pending");
    assert.equal(agent.forms, 0);
  });
}

test("asks for all that a call needs at once, and for nothing that would not help", async (t) => {
  const { url } = await startStandalone(t);
  const agent = await Agent.signedIn(t, "legacy", url, ["mcp:read"]);
  const askedFor = (tool, args) => agent.signInFor(agent.call(tool, args), ["mcp:read"]);

  assert.deepEqual(await askedFor("sell_out"), ["mcp:read", "mcp:write"]);
  assert.deepEqual(await agent.call("greet"), { ran: true });
  assert.deepEqual(await askedFor("tidy"), ["mcp:read", "mcp:write"]);
  const drop = { connection: "shop", statements: [{ query: "DROP TABLE orders" }] };
  assert.deepEqual(await askedFor("execute_write_query", drop), everything.toSorted());

  for (const hopeless of [
    { ...restock, connection: "archive" },
    { ...restock, connection: "nowhere" },
    { ...drop, connection: "archive" },
  ])
    assert.equal((await agent.call("execute_write_query", hopeless)).success, false);
  assert.equal(agent.forms, 0);
});

test("refuses a token that was issued for another server", async (t) => {
  const [ours, theirs] = [await startStandalone(t), await startStandalone(t)];
  const { token } = await Agent.signedIn(t, "modern", theirs.url, everything);

  const refusal = await probe(ours.url, token);

  assert.equal(refusal.status, 401);
  assert.match(refusal.headers.get("www-authenticate"), /error="invalid_token"/);
  assert.match(await refusal.text(), /audience/);
});

test("follows the provider to a new key, here for PS256, and drops the old one", async (t) => {
  const { url } = await startStandalone(t);
  const before = await Agent.signedIn(t, "modern", url, everything);

  provider.replaceKey("PS256");
  const agent = new Agent(t, "modern", url);
  await agent.signInFor(agent.connect(), everything);

  const [header, claims] = agent.token.split(".");
  assert.equal(JSON.parse(Buffer.from(header, "base64url")).alg, "PS256");
  // Keys are not fetched twice within ten seconds.
  await until("the new key", async () => (await probe(url, agent.token)).status === 405);
  await agent.connect();
  assert.deepEqual((await agent.call("execute_query", count)).rows, [[80]]);
  assert.equal((await probe(url, before.token)).status, 401);
  const edited = Buffer.from(Buffer.from(claims, "base64url").toString().replace('"ann"', '"bob"'));
  assert.equal((await probe(url, agent.token.replace(claims, edited.toString("base64url")))).status, 401);
});
