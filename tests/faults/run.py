"""Moves money through the real server while things break, then checks every promise."""

import argparse
import contextlib
import json
import random
import signal
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from checks import Evidence, blind_checks, problems_in
from databases import ENGINES
from mcp_client import ModernClient, SessionClient
from server import Server
from teller import Teller
from waiting import PATIENCE_SECONDS, wait_until

CLIENTS = 32
COMMITS_BETWEEN_FAULTS = 10


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with the built programs")
    parser.add_argument("--engine", choices=ENGINES, default="postgresql")
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--desktop", action="store_true",
                        help="run the app, not the standalone server")
    parser.add_argument("--small-disk", type=Path, metavar="FOLDER",
                        help="put the home on this file system of up to 512 MiB, and fill that")
    return parser.parse_args()


def faults_for(server, database, options, dice):
    """Each gives a context, within which the fault lasts."""
    def full_disk():
        if options.small_disk:
            return server.filled_disk(dice.choice([0, 8 << 10, 64 << 10]))
        return server.limited_files(dice.choice([0, 64 << 10, 1 << 20]))

    @contextlib.contextmanager
    def both(outer, inner):
        with outer():
            time.sleep(dice.uniform(0, 0.3))
            with inner():
                yield

    @contextlib.contextmanager
    def extension_off():
        server.switch_extension()
        yield
        server.switch_extension()

    @contextlib.contextmanager
    def extension_killed():
        server.kill_extension()
        yield

    def killed():
        return server.down(signal.SIGKILL)

    faults = {
        "database restarted": lambda: database.outage(is_crash=False),
        "database crashed": lambda: database.outage(is_crash=True),
        "server killed": killed,
        "disk full": full_disk,
        "extension switched off and on": extension_off,
        "extension's process killed": extension_killed,
    }
    # The app reports a failed start in a dialog, which nobody here would close.
    if not options.desktop:
        faults["server killed and started on a full disk"] = lambda: both(full_disk, killed)
    return faults


def inject(faults, count, server, tellers, dice):
    def wait_for_commits():
        def commits():
            server.check_alive()
            for teller in tellers:
                if teller.failure:
                    raise teller.failure
            return sum(teller.commits for teller in tellers)

        enough = commits() + COMMITS_BETWEEN_FAULTS
        wait_until(lambda: commits() >= enough, "writes to commit again")

    names = []
    while len(names) < count:
        names += dice.sample(list(faults), len(faults))
    for number, name in enumerate(names[:count], 1):
        wait_for_commits()
        time.sleep(dice.uniform(0, 0.2))
        print(f"{number}: {name}", file=sys.stderr)
        with faults[name]():
            time.sleep(dice.uniform(0.05, 0.8))
        if server.port is None:
            server.start()
    wait_for_commits()
    return Counter(names[:count])


def verdict_on_chain(server):
    verified = server.audit("verify")
    return "" if verified.returncode == 0 else f"audit verify fails: {verified.stderr}"


def gather(server, database, tellers):
    legs = database.rows("SELECT transfer, account, amount FROM legs ORDER BY id")
    balances = database.rows("SELECT id, balance FROM accounts")
    return Evidence(
        transfers=[transfer for teller in tellers for transfer in teller.transfers],
        totals={total for teller in tellers for total in teller.totals},
        legs=[(name, int(account), int(amount)) for name, account, amount in legs],
        balances={int(account): int(balance) for account, balance in balances},
        log=[json.loads(line) for line in server.audit("export").stdout.splitlines()],
        verdict_on_chain=verdict_on_chain(server),
    )


def change_one_entry(home):
    with contextlib.closing(sqlite3.connect(home / "audit.db")) as log, log:
        log.execute("UPDATE entries SET rows = rows + 1 WHERE id = (SELECT min(id) FROM entries)")


def summarise(evidence, injected):
    attempts = [attempt for transfer in evidence.transfers for attempt in transfer.attempts]
    written = evidence.written()
    figures = {
        "Faults": injected,
        "Transfers": {
            "sent": len(evidence.transfers),
            "written": len(written),
            "of those by the extension": sum(each.by_extension for each in written),
            "held against the rows shown": sum(
                any(attempt.shown for attempt in each.attempts) for each in written),
        },
        "Last replies": Counter(
            attempt.replies[-1][0] if attempt.replies else "none" for attempt in attempts),
        "Endings in the log": Counter(
            steps[-1]["outcome"] for steps in evidence.steps_by_write().values()),
    }
    for title, counts in figures.items():
        print(f"{title}: " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    print(f"The log has {len(evidence.log):,} entries.")


def run(options, cleanup):
    def new_folder(parent=None):
        return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="faults", dir=parent)))

    # SQLite's file shares the home's disk, as it would on a laptop.
    database_disk = options.small_disk if options.engine == "sqlite" else None
    database = ENGINES[options.engine](new_folder(database_disk))
    cleanup.callback(database.close)
    names = [f"c{number}" for number in range(CLIENTS)]
    server = Server(options.programs.resolve(), new_folder(options.small_disk), database.dsn, names,
                    options.desktop, approval_wait_seconds=1,
                    approval_timeout_seconds=1 if options.desktop else 3)
    cleanup.callback(server.close)
    server.start()

    closing = threading.Event()
    cleanup.callback(closing.set)
    tellers = [
        Teller(name, (ModernClient, SessionClient)[number % 2](server, name), options.seed, closing,
               answers_forms=not options.desktop)
        for number, name in enumerate(names)
    ]
    for teller in tellers:
        teller.start()
    dice = random.Random(options.seed)
    injected = inject(faults_for(server, database, options, dice), options.faults, server, tellers,
                      dice)
    closing.set()
    for teller in tellers:
        teller.join(PATIENCE_SECONDS)
        if teller.failure or teller.is_alive():
            raise teller.failure or RuntimeError(f"The client {teller.name} still waits.")
    # A start gives an ending to the writes that were left open.
    with server.down(signal.SIGTERM):
        pass
    server.stop(signal.SIGTERM)

    evidence = gather(server, database, tellers)
    summarise(evidence, injected)
    if problems := problems_in(evidence):
        return problems
    change_one_entry(server.home)
    return list(blind_checks(evidence, verdict_on_chain(server)))


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.ExitStack() as cleanup:
        problems = run(parse_options(), cleanup)
    print(*problems[:40], f"{len(problems)} problems.", sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
