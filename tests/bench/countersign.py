"""A home folder, and Countersign's programs started on it."""

import json

from mcp_client import TOKEN
from processes import Process, free_port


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

    def start(self, program, *arguments, environment=None, **options):
        (self.folder / "settings.json").write_text(json.dumps(self.settings))
        command = [self.programs / program, *arguments, "--home", self.folder]
        return Process(command, self.folder, self.environment | (environment or {}), **options)

    def standalone(self):
        return self.start("countersign-mcp", "serve")

    def desktop(self, display):
        return self.start("countersign", environment=display)
