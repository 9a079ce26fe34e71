"""Times one call through each interface and each kind of extension, on the demo shop.

One client, one call at a time, with the token, the gate and the audit log on. The tools take turns,
so that a change in the machine's speed reaches them all alike.
"""

import hashlib
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
SERVER = BUILD / "bin/countersign-mcp"
TOKEN = "bench"
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
ONE_ROW = "SELECT * FROM products WHERE id = 7"
MANY_ROWS = "SELECT * FROM order_items LIMIT 1000"
PYTHON = """
from countersign.extension_api import get_database
def register(server, config):
    @server.tool
    async def python_query(query: str):
        return await get_database().query(query)
"""


def yaml_tool(name, statement):
    return f"kind: tool\nname: {name}\ntype: sqlite-sql\nsource: demo\nstatement: {statement}\n"


def calls_for(query, yaml_name):
    return {
        "Built in": ("execute_query", {"query": query}),
        "C++": ("probe_query", {"query": query}),
        "Python": ("python_query", {"query": query}),
        "YAML": (yaml_name, {}),
    }


def make_home(home):
    extensions = home / "extensions"
    extensions.mkdir()
    shutil.copy(BUILD / "tests/plugins/probe.so", extensions)
    (extensions / "py.py").write_text(PYTHON)
    (extensions / "sql.yaml").write_text(
        yaml_tool("one", ONE_ROW) + "---\n" + yaml_tool("many", MANY_ROWS)
    )
    settings = {
        "version": 1,
        "port": 0,
        "clients": [{"name": "bench", "token_sha256": hashlib.sha256(TOKEN.encode()).hexdigest()}],
        "extensions": [{"module": module} for module in ("probe", "py", "sql")],
    }
    (home / "settings.json").write_text(json.dumps(settings))


def start(home, *arguments, **pipes):
    environment = os.environ | {"COUNTERSIGN_TOKEN": TOKEN}
    return subprocess.Popen([SERVER, *arguments, "--home", home], env=environment, **pipes)


def over_lines(process):
    def call(tool, body):
        process.stdin.write(body + b"\n")
        process.stdin.flush()
        return process.stdout.readline()

    return call


def over_http(port):
    connection = socket.create_connection(("127.0.0.1", port))
    replies = connection.makefile("rb")

    def call(tool, body):
        head = (
            f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
            "Content-Type: application/json\r\nMCP-Protocol-Version: 2026-07-28\r\n"
            f"Mcp-Method: tools/call\r\nMcp-Name: {tool}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        connection.sendall(head.encode() + body)
        while (line := replies.readline()) != b"\r\n":
            if line.startswith(b"Content-Length"):
                length = int(line.split(b":")[1])
        return replies.read(length)

    return call


def report(interface, call):
    for query, yaml_name, rows, rounds in ((ONE_ROW, "one", 1, 60), (MANY_ROWS, "many", 1000, 6)):
        calls = calls_for(query, yaml_name)
        times = {kind: [] for kind in calls}
        for _ in range(rounds):
            for kind, (tool, arguments) in calls.items():
                params = {"name": tool, "arguments": arguments, "_meta": META}
                request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
                body = json.dumps(request).encode()
                for _ in range(50):
                    started = time.perf_counter()
                    reply = call(tool, body)
                    times[kind].append(time.perf_counter() - started)
                result = json.loads(json.loads(reply)["result"]["content"][0]["text"])
                assert len(result["rows"]) == rows, reply
        medians = " | ".join(f"{statistics.median(each) * 1e6:,.0f}" for each in times.values())
        print(f"| {interface} | {rows:,} | {medians} |", flush=True)


def main():
    print("Median microseconds a call\n\n| Interface | Rows | Built in | C++ | Python | YAML |")
    print("|---|---|---|---|---|---|")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with tempfile.TemporaryDirectory() as folder:
        make_home(Path(folder))
        with start(folder, "serve", "--stdio", "--demo", **pipes) as server:
            report("stdio", over_lines(server))
        with start(folder, "serve", "--demo", stderr=subprocess.PIPE) as server:
            try:
                port = int(server.stderr.readline().split(b":")[-1].split(b"/")[0])
                report("HTTP", over_http(port))
                with start(folder, **pipes) as bridge:
                    report("Bridge", over_lines(bridge))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
