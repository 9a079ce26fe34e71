"""A home folder, and Countersign's programs started on it."""

import json
import subprocess

from mcp_client import TOKEN, tool_call
from processes import Process, free_port, run

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


class Home:
    """Has one client, and the connection `bench` with its defaults but for a larger result."""

    def __init__(self, programs, folder, database):
        self.programs, self.folder, self.port = programs, folder, free_port()
        self.environment = {"COUNTERSIGN_TOKEN": TOKEN, "BENCH_DSN": database.dsn}
        self.connection = {"name": "bench", "dsn_env": "BENCH_DSN", "max_result_bytes": 4_000_000}
        self.client = {"name": "bench", "token_env": "COUNTERSIGN_TOKEN"}
        self.settings = {
            "version": 1,
            "port": self.port,
            "connections": [self.connection],
            "clients": [self.client],
        }

    def allow_writes(self):
        self.connection |= {"query_mode": "read-write", "environment": "development"}
        self.client["scopes"] = ["mcp:read", "mcp:write"]

    def add_connections(self, total):
        others = [self.connection | {"name": f"other {number}"} for number in range(1, total)]
        self.settings["connections"] += others

    def start(self, program, *arguments, environment=None, **options):
        # Writing it again would make a running app read it again.
        file, text = self.folder / "settings.json", json.dumps(self.settings)
        if not file.exists() or file.read_text() != text:
            file.write_text(text)
        command = [self.programs / program, *arguments, "--home", self.folder]
        return Process(command, self.folder, self.environment | (environment or {}), **options)

    def standalone(self):
        return self.start("countersign-mcp", "serve")

    def stdio(self):
        return self.start("countersign-mcp", "serve", "--stdio", **PIPES)

    def bridge(self):
        return self.start("countersign-mcp", **PIPES)

    def desktop(self, display):
        return self.start("countersign", environment=display.environment)

    def audit_entries(self):
        lines = run([self.programs / "countersign-mcp", "audit", "export", "--home", self.folder])
        return [json.loads(line) for line in lines.splitlines()]


def query_call(query, request_id=1):
    return tool_call("execute_query", {"connection": "bench", "query": query}, request_id)


def write_call(**arguments):
    return tool_call("execute_write_query", {"connection": "bench", "reason": "Timing"} | arguments)
