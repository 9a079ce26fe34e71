"""Calls a second and peak memory, beside MCP Toolbox and DBHub."""

import itertools
import shlex
import sys
import time

import items
import peers_report
from contenders import STARTERS
from databases import ENGINES
from load import check_answer, drive, wrk_command
from workspace import Workspace, add_list

HOLD_SECONDS = 3600


def add_options(parser):
    add_list(parser, "--engines", ENGINES)
    add_list(parser, "--servers", STARTERS)
    add_list(parser, "--rows", (1, 1000), type=int)
    parser.add_argument("--clients", nargs="+", type=int, default=[1, 8])
    parser.add_argument("--seconds", type=int, default=2, help="of each server's turn")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--params", action="store_true", help="give Countersign keys as params")
    parser.add_argument(
        "--hold", action="store_true",
        help="measure nothing: keep databases and servers up for an hour, and print wrk commands",
    )


def start(bench, engine):
    database = bench.new_database(engine)
    items.create(database)
    # The bare loop tells what a database server's own work leaves room for.
    names = [name for name in bench.options.servers if name != "bare-loop" or database.process]
    contenders = {name: STARTERS[name](bench, database) for name in names}
    for contender, rows in itertools.product(contenders.values(), bench.options.rows):
        check_answer(contender, rows)
    return database, contenders


def take_turn(contender, database, rows, clients, seconds):
    server_before, database_before = contender.process.cpu_seconds(), database.cpu_seconds()
    turn = drive(contender, rows, clients, seconds)
    contender.process.wait_until_idle()
    return turn | {
        "server_cpu_us": (contender.process.cpu_seconds() - server_before) * 1e6 / turn["calls"],
        "database_cpu_us": (database.cpu_seconds() - database_before) * 1e6 / turn["calls"],
        "peak_megabytes": contender.process.megabytes("VmHWM"),
    }


def measure(bench, engine):
    options = bench.options
    database, contenders = start(bench, engine)
    # Fills the pools and caches, and lets Node compile its hot code.
    for contender, rows in itertools.product(contenders.values(), options.rows):
        take_turn(contender, database, rows, max(options.clients), 1)
    names = list(contenders)
    for number in range(options.rounds):
        print(f"{engine}: round {number + 1} of {options.rounds}", file=sys.stderr)
        for rows, clients, name in itertools.product(options.rows, options.clients, names):
            turn = take_turn(contenders[name], database, rows, clients, options.seconds)
            yield {"engine": engine, "rows": rows, "clients": clients, "server": name} | turn
        names.append(names.pop(0))


def hold(bench):
    options = bench.options
    for engine in options.engines:
        database, contenders = start(bench, engine)
        print(f"\n# {engine}: BENCH_DSN={shlex.quote(database.dsn)}")
        for name, contender in contenders.items():
            process = contender.process
            print(f"\n# {name}, process {process.pid}: {shlex.join(map(str, process.args))}")
            for rows in options.rows:
                command = wrk_command(contender, rows, max(options.clients), options.seconds)
                print(shlex.join(command))
    print("\n# Ready. Ctrl+C stops them all.", flush=True)
    time.sleep(HOLD_SECONDS)


def main(options):
    turns = []
    if options.hold:
        with Workspace(options) as bench:
            return hold(bench)
    for engine in options.engines:
        with Workspace(options) as bench:
            turns += measure(bench, engine)
    peers_report.report(turns)
