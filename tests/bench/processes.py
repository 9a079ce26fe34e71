"""Starts and stops the programs under test, and reads what they use from /proc."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

PATIENCE_SECONDS = 120


class Failure(Exception):
    """Ends the run: no figure counts once something has gone wrong."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def run(command, **options):
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, **options
    )
    if done.returncode != 0:
        raise Failure(f"{command[0]} failed: {(done.stdout + done.stderr)[-2000:]}")
    return done.stdout


class Process(subprocess.Popen):
    """Runs in `folder` until its `with` block ends.

    It inherits only PATH, so that no proxy, telemetry setting or keychain of the user reaches it.
    """

    def __init__(self, command, folder, environment=None, stop=signal.SIGTERM, **options):
        self.log = folder / f"{Path(command[0]).name}.log"
        self.stop = stop
        bare = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
        with self.log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.started = time.perf_counter()
            super().__init__(
                command, cwd=folder, env=bare | (environment or {}), **(streams | options)
            )

    def __exit__(self, *error):
        self.send_signal(self.stop)
        try:
            self.wait(20)
        except subprocess.TimeoutExpired:
            self.kill()
        super().__exit__(*error)

    def wait_until(self, is_ready):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (outcome := is_ready()):
            if self.poll() is not None or time.monotonic() > deadline:
                raise Failure(f"{self.args[0]} did not get ready: {self.log.read_text()[-2000:]}")
            time.sleep(0.001)
        return outcome

    def cpu_seconds(self):
        """Counts its children too, since PostgreSQL has one for each session."""
        ticks = 0
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                fields = stat.read_text().rpartition(")")[2].split()
                if self.pid in (int(stat.parent.name), int(fields[1])):
                    ticks += sum(map(int, fields[11:15]))
        return ticks / os.sysconf("SC_CLK_TCK")

    def wait_until_idle(self):
        """Work that it has put off must count as its own, and not slow the next one measured."""
        for _ in range(100):
            before = self.cpu_seconds()
            time.sleep(0.05)
            if self.cpu_seconds() == before:
                return

    def megabytes(self, field="VmRSS"):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6
