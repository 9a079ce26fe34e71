"""Throwaway databases that hold the bank, and can be taken away from under the server."""

import contextlib
import os
import pwd
import signal
import sqlite3
import subprocess

from waiting import wait_until

ACCOUNTS = 400
OPENING_BALANCE = 1_000_000


def bank_script(serial_key):
    """No constraint stands in the way of a doubled or partial transfer: each must show."""
    accounts = ", ".join(f"({number}, {OPENING_BALANCE})" for number in range(ACCOUNTS))
    return f"""
        CREATE TABLE accounts (id integer PRIMARY KEY, balance bigint NOT NULL);
        CREATE TABLE legs (id {serial_key}, transfer varchar(20), account integer, amount integer);
        INSERT INTO accounts VALUES {accounts};"""


class Sqlite:
    """Its outage is another program that holds the file's lock."""

    def __init__(self, folder):
        self.path = folder / "bank.db"
        self.dsn = f"sqlite://{self.path}"
        with self.connect() as connection:
            connection.executescript(bank_script("integer PRIMARY KEY"))

    def connect(self):
        return contextlib.closing(sqlite3.connect(self.path, timeout=60, isolation_level=None))

    def rows(self, sql):
        with self.connect() as connection:
            return [[str(cell) for cell in row] for row in connection.execute(sql)]

    @contextlib.contextmanager
    def outage(self, is_crash):
        with self.connect() as connection:
            connection.execute("BEGIN EXCLUSIVE" if is_crash else "BEGIN IMMEDIATE")
            yield

    def close(self):
        pass


class DatabaseServer:
    """Listens on a socket in its folder alone. Databases refuse to run as root."""

    def __init__(self, folder):
        self.folder = folder
        self.account = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self.create()
        self.start()
        self.fill()

    def run(self, *command, check=True):
        done = subprocess.run(command, capture_output=True, text=True, cwd="/", **self.account)
        if check and done.returncode != 0:
            raise RuntimeError(f"{command[0]} failed: {done.stdout}{done.stderr}")
        return done

    def start(self):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, cwd="/", **self.account
            )
        wait_until(lambda: self.run(*self.client("SELECT 1"), check=False).returncode == 0,
                   "the database to start")

    def rows(self, sql):
        return [line.split("\t") for line in self.run(*self.client(sql)).stdout.splitlines()]

    def stop(self, how):
        self.process.send_signal(how)
        self.process.wait(120)

    @contextlib.contextmanager
    def outage(self, is_crash):
        self.stop(self.CRASH if is_crash else self.SHUT_DOWN)
        yield
        self.start()

    def close(self):
        self.stop(self.CRASH)


class PostgreSql(DatabaseServer):
    SHUT_DOWN = signal.SIGINT
    CRASH = signal.SIGQUIT  # Ends every backend at once; the next start replays the log.

    def create(self):
        self.programs = self.run("pg_config", "--bindir").stdout.strip()
        self.dsn = f"postgresql:///postgres?host={self.folder}&port=5432&user=postgres"
        self.run(f"{self.programs}/initdb", "--pgdata", self.folder / "data", "--username=postgres",
                 "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")

    def command(self):
        # Each commit takes 30 ms, so that faults often fall within one.
        return [f"{self.programs}/postgres", "-D", self.folder / "data", "--listen_addresses=",
                "--port=5432", f"--unix_socket_directories={self.folder}",
                "--commit_delay=30000", "--commit_siblings=0",
                "--shared_buffers=32MB", "--dynamic_shared_memory_type=mmap"]

    def client(self, sql):
        return [f"{self.programs}/psql", "-XAtF\t", "-vON_ERROR_STOP=1", self.dsn, "-c", sql]

    def fill(self):
        self.rows(bank_script("serial PRIMARY KEY"))


class MariaDb(DatabaseServer):
    SHUT_DOWN = signal.SIGTERM
    CRASH = signal.SIGKILL

    def create(self):
        self.socket = self.folder / "socket"
        self.dsn = f"mariadb://root@/test?socket={self.socket}"
        self.options = ["--no-defaults", f"--datadir={self.folder}/data", f"--tmpdir={self.folder}",
                        "--innodb-log-file-size=8M", "--innodb-buffer-pool-size=32M"]
        self.run("mariadb-install-db", *self.options, "--auth-root-authentication-method=normal")

    def command(self):
        return ["/usr/sbin/mariadbd", *self.options, "--skip-networking", f"--socket={self.socket}"]

    def client(self, sql):
        return ["mariadb", "--no-defaults", "-S", self.socket, "-uroot", "-BNe", sql, "test"]

    def fill(self):
        self.rows(bank_script("integer AUTO_INCREMENT PRIMARY KEY"))


ENGINES = {"postgresql": PostgreSql, "mariadb": MariaDb, "sqlite": Sqlite}
