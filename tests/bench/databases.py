"""Throwaway databases on loopback, with each engine's default settings."""

import contextlib
import os
import pwd
import secrets
import signal
import sqlite3
from dataclasses import dataclass
from typing import Callable

from processes import Process, free_port, run

USER = "bench"
PASSWORD = secrets.token_hex(12)


@dataclass
class Database:
    engine: str
    dsn: str
    execute: Callable[[str], object]
    port: int | None = None
    process: Process | None = None

    def cpu_seconds(self):
        return self.process.cpu_seconds() if self.process else 0


def server_account(folder):
    """Gives options for Popen and hands over the folder, as the servers refuse to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextlib.contextmanager
def postgresql(folder):
    programs = run(["pg_config", "--bindir"]).strip()
    account, port = server_account(folder), free_port()
    run(
        [f"{programs}/initdb", "--pgdata=data", "--username=postgres", "--auth-local=peer",
         "--auth-host=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"],
        cwd=folder, **account,
    )
    run(
        [f"{programs}/postgres", "--single", "-D", "data", "postgres"],
        input=f"CREATE USER {USER} PASSWORD '{PASSWORD}'\nCREATE DATABASE bench OWNER {USER}\n",
        cwd=folder, **account,
    )
    dsn = f"postgres://{USER}:{PASSWORD}@127.0.0.1:{port}/bench?sslmode=disable"
    command = [
        f"{programs}/postgres", "-D", "data", f"--port={port}", "--listen_addresses=127.0.0.1",
        "--unix_socket_directories=", "--autovacuum=off",
    ]

    def execute(script):
        run([f"{programs}/psql", "-Xq", "-vON_ERROR_STOP=1", dsn], input=script + "VACUUM ANALYZE")

    with Process(command, folder, stop=signal.SIGINT, **account) as process:
        process.wait_until(lambda: "ready to accept" in process.log.read_text())
        yield Database("postgresql", dsn, execute, port, process)


@contextlib.contextmanager
def mariadb(folder):
    account, port = server_account(folder), free_port()
    common = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}",
              "--skip-name-resolve"]
    run(["mariadb-install-db", *common, "--skip-test-db"], cwd=folder, **account)
    (folder / "init.sql").write_text(
        f"CREATE DATABASE bench;\nGRANT ALL ON bench.* TO {USER} IDENTIFIED BY '{PASSWORD}';\n"
    )
    command = [
        "/usr/sbin/mariadbd", *common, f"--port={port}", "--bind-address=127.0.0.1", "--skip-ssl",
        f"--socket={folder}/socket", f"--init-file={folder}/init.sql",
        "--character-set-server=utf8mb4",
    ]

    def execute(script):
        run(
            ["mariadb", "--no-defaults", "--host=127.0.0.1", f"--port={port}", f"--user={USER}",
             f"--password={PASSWORD}", "--default-character-set=utf8mb4", "bench"],
            input=script,
        )

    with Process(command, folder, **account) as process:
        process.wait_until(lambda: "ready for connections" in process.log.read_text())
        dsn = f"mariadb://{USER}:{PASSWORD}@127.0.0.1:{port}/bench"
        yield Database("mariadb", dsn, execute, port, process)


@contextlib.contextmanager
def sqlite(folder):
    def execute(script):
        with contextlib.closing(sqlite3.connect(folder / "bench.db")) as connection:
            connection.executescript(f"BEGIN; {script} COMMIT;")

    yield Database("sqlite", f"sqlite://{folder}/bench.db", execute)


ENGINES = {"postgresql": postgresql, "mariadb": mariadb, "sqlite": sqlite}
TITLES = {"postgresql": "PostgreSQL", "mariadb": "MariaDB", "sqlite": "SQLite"}
