// Runs the official conformance suite against the fixture server. Needs Node 22.
// Usage: run.js MCP-TESTS RESULTS-FOLDER
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const expectedCounts = { "2026-07-28": 37, "2025-11-25": 30 };
const [program, resultsFolder] = process.argv.slice(2);
const suite = join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance");

function scoredScenarios(revision) {
  const requirements = readFileSync(join(suite, "requirements", `${revision}.yaml`), "utf8");
  return requirements.match(/^server:\n((?: {2}- .+\n)+)/m)[1].match(/(?<=- ).+/g);
}

// The suite leaves a folder server-SCENARIO-TIME for each.
function checksOf(scenario, folder) {
  const name = readdirSync(folder).find((it) => new RegExp(`^server-${scenario}-\\d{4}-`).test(it));
  return name ? JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")) : [];
}

async function passes(revision, url) {
  const folder = join(resultsFolder, revision);
  rmSync(folder, { recursive: true, force: true });
  const options = ["server", "--url", url, "--requirements", revision, "-o", folder];
  const runner = spawn(process.execPath, [join(suite, "dist/index.js"), ...options], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  const [exitCode] = await once(runner, "exit");

  const scenarios = scoredScenarios(revision);
  const passed = scenarios.filter((scenario) => {
    const checks = checksOf(scenario, folder);
    const remarks = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
    for (const { status, errorMessage } of remarks) console.log(`${status} ${scenario}: ${errorMessage}`);
    if (checks.length === 0) console.log(`FAILURE ${scenario}: it did not run`);
    return checks.length > 0 && checks.every(({ status }) => status !== "FAILURE");
  });
  const expected = expectedCounts[revision];
  console.log(`${revision}: ${passed.length} of ${scenarios.length} scored scenarios pass; ${expected} must`);
  return exitCode === 0 && passed.length === expected && scenarios.length === expected;
}

const server = spawn(program, ["--conformance-server"], { stdio: ["pipe", "pipe", "inherit"] });
const serverExit = once(server, "exit");
const [url] = await once(createInterface({ input: server.stdout }), "line");
const verdicts = [];
for (const revision of Object.keys(expectedCounts)) verdicts.push(await passes(revision, url));
server.stdin.end();
const [serverCode] = await serverExit;
if (serverCode !== 0) console.log("The fixture server did not end cleanly.");
process.exitCode = verdicts.every(Boolean) && serverCode === 0 ? 0 : 1;
