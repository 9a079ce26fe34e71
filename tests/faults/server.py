"""The program under test, in a home of its own, and what can be done to it."""

import contextlib
import hashlib
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import threading
from pathlib import Path

from waiting import PATIENCE_SECONDS, wait_until

LARGEST_DISK_TO_FILL = 512 << 20


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, programs, home, dsn, client_names, is_desktop=False, caps=(), **settings):
        self.programs = programs
        self.home = home
        self.dsn = dsn
        self.client_names = client_names
        self.is_desktop = is_desktop
        self.caps = caps  # Options of prlimit.
        self.other_settings = settings
        self.has_extension = True
        self.max_file_bytes = resource.RLIM_INFINITY
        self.process = None
        self.port = None  # None while it is down, so that no client calls a port that is not its.
        self.log = []
        (home / "extensions").mkdir()
        shutil.copy(Path(__file__).with_name("bank.py"), home / "extensions")
        # Both are written now, since the disk may be full when one is needed.
        self.configured_port = free_port()
        for has_extension in (False, True):
            self.settings_file(has_extension).write_text(json.dumps(self.settings(has_extension)))
        self.put_settings_in_place()

    def settings(self, has_extension):
        grant = "db:write:unattended" if self.is_desktop else "db:write"
        return self.other_settings | {
            "version": 1,
            "port": self.configured_port,
            "connections": [{"name": "bank", "dsn_env": "BANK_DSN", "query_mode": "read-write",
                             "query_timeout_seconds": 5}],
            "clients": [
                {"name": name, "token_sha256": hashlib.sha256(name.encode()).hexdigest(),
                 "scopes": ["mcp:read", "mcp:write"]}
                for name in self.client_names
            ],
            "extensions": [{"module": "bank", "scopes": ["db:read", grant]}] * has_extension,
        }

    def settings_file(self, has_extension):
        return self.home / f"settings-{'with' if has_extension else 'without'}-bank.json"

    def put_settings_in_place(self):
        os.link(self.settings_file(self.has_extension), self.home / "next.json")
        os.replace(self.home / "next.json", self.home / "settings.json")

    def start(self):
        """With a full disk it may refuse, and `is_running` says so."""
        command = ["countersign"] if self.is_desktop else ["countersign-mcp", "serve"]
        environment = {"PATH": os.environ["PATH"], "HOME": self.home, "LANG": "C.UTF-8",
                       "BANK_DSN": self.dsn, "QT_QPA_PLATFORM": "offscreen",
                       "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.home}/no-bus"}
        self.process = subprocess.Popen(
            ["env", "--ignore-signal=XFSZ", "prlimit", f"--fsize={self.max_file_bytes}:",
             *self.caps, self.programs / command[0], *command[1:], "--home", self.home],
            env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace",
        )
        threading.Thread(target=self.log.extend, args=[self.process.stdout], daemon=True).start()
        wait_until(lambda: not self.is_running() or self.is_listening(), "the server to start")
        if self.is_running():
            self.port = self.configured_port
        elif self.process.returncode != 1:
            self.fail("crashed at its start")

    def is_running(self):
        return self.process.poll() is None

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.configured_port)) == 0

    def fail(self, what):
        raise RuntimeError(f"The server {what}, with the code {self.process.returncode}:\n"
                           + "".join(self.log[-20:]))

    def check_alive(self):
        if not self.is_running():
            self.fail("ended by itself")

    def stop(self, how):
        self.check_alive()
        self.port = None
        self.process.send_signal(how)
        if self.process.wait(PATIENCE_SECONDS) != (-how if how == signal.SIGKILL else 0):
            self.fail("did not stop cleanly")

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @contextlib.contextmanager
    def down(self, how):
        self.stop(how)
        yield
        self.start()

    def switch_extension(self):
        """The app follows its settings. The standalone server reads them at its start."""
        self.has_extension = not self.has_extension
        with contextlib.nullcontext() if self.is_desktop else self.down(signal.SIGTERM):
            self.put_settings_in_place()

    def kill_extension(self):
        def children():
            command = ["pgrep", "--parent", str(self.process.pid)]
            return subprocess.run(command, capture_output=True).stdout.split()

        os.kill(int(wait_until(children, "the extension's process")[0]), signal.SIGKILL)

    @contextlib.contextmanager
    def limited_files(self, max_bytes):
        """A full disk for this process alone: each write past that offset in a file fails."""
        def limit(to):
            self.max_file_bytes = to
            if self.is_running():
                resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE,
                                 (to, resource.RLIM_INFINITY))

        limit(max_bytes)
        yield
        limit(resource.RLIM_INFINITY)

    @contextlib.contextmanager
    def filled_disk(self, bytes_left):
        disk = shutil.disk_usage(self.home)
        if disk.total > LARGEST_DISK_TO_FILL:
            raise RuntimeError("Only a file system of up to 512 MiB is filled.")
        ballast = self.home / "ballast"
        with open(ballast, "wb", buffering=0) as file, contextlib.suppress(OSError):
            file.write(bytes(max(0, disk.free - bytes_left)))
        yield
        ballast.unlink()

    def audit(self, command):
        return subprocess.run(
            [self.programs / "countersign-mcp", "audit", command, "--home", self.home],
            capture_output=True, text=True,
        )
