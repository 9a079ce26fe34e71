"""Memory, start-up, the bridge, and how the window and other calls fare under load."""

import statistics
import time

import items
from contenders import countersign, standalone, toolbox_params
from countersign import query_call, write_call
from load import drive
from mcp_client import HttpClient, Request, StdioClient, expect, result_of
from processes import Failure
from window import Window, plant_needle
from workspace import Workspace, print_head, print_row, save_json

ONE_ROW = query_call(items.query(1, 7, 7), request_id=0)
WAIT_SECONDS = 2


def add_options(parser):
    parser.add_argument("--calls", type=int, default=1_000_000, help="that fill the audit log")
    parser.set_defaults(params=False)


def one_row_seconds(client):
    expect(client.exchange(ONE_ROW), row_count=1)
    return client.seconds


def start_seconds(options, starter, database):
    with Workspace(options) as bench:
        server = starter(bench, database)
        with HttpClient(server.process, server.port) as client:
            result_of(client.exchange(Request("tools/list")))
        return time.perf_counter() - server.process.started


def start_up(bench, database):
    rounds = [
        [start_seconds(bench.options, each, database) for each in (standalone, toolbox_params)]
        for _ in range(7)
    ]
    ours, theirs = (statistics.median(times) * 1e3 for times in zip(*rounds))
    yield "Start to first tools/list, Toolbox", theirs, "ms", None
    yield "Start to first tools/list, standalone", ours, "ms", theirs / 2


def idle_desktop(bench, database):
    home = bench.new_home(database)
    window = Window(bench, home, bench.new_display())
    time.sleep(2)
    before = window.process.cpu_seconds()
    time.sleep(5)
    yield "Idle desktop, CPU in 5 s", (window.process.cpu_seconds() - before) * 1e3, "ms", 0
    yield "Idle desktop, memory", window.process.megabytes(), "MB", 100

    clients = window.client, StdioClient(bench.enter_context(home.bridge()))
    times = {client: [] for client in clients}
    for client in clients * 60:
        times[client] += [one_row_seconds(client) for _ in range(50)]
    direct, bridged = (statistics.median(each) * 1e6 for each in times.values())
    yield "One row over HTTP, with the client's own time", direct, "µs", None
    yield "One row through the bridge", bridged, "µs", direct + 100


def fill_log(home, calls):
    with home.standalone() as process:
        with HttpClient(process, home.port) as client:
            plant_needle(client)
        server, made, samples = countersign(process, home), 0, []
        for _ in range(600):
            made += drive(server, 1, 8, 1)["calls"]
            samples.append((made, process.megabytes()))
            if made >= calls:
                break
        else:
            raise Failure(f"Only {made:,} calls were answered in ten minutes")
        for share in (0.1, 0.5, 1):
            count, size = next(each for each in samples if each[0] >= calls * share)
            yield f"Standalone, memory after {count:,} calls", size, "MB", 35


def usable_seconds(options, home, display):
    with Workspace(options) as bench:
        window = Window(bench, home, display)
        window.ping()
        result_of(window.client.exchange(Request("tools/list")))
        return time.perf_counter() - window.process.started


def full_log(bench, database):
    home, display = bench.new_home(database), bench.new_display()
    yield from fill_log(home, bench.options.calls)

    home.add_connections(100)
    usable = statistics.median(usable_seconds(bench.options, home, display) for _ in range(5))
    yield "Window shown and answering, with that log and 100 connections", usable * 1e3, "ms", 300

    window = Window(bench, home, display)
    yield "Search of that whole log", window.search_seconds() * 1e3, "ms", None
    server = countersign(window.process, home)
    for page in ("Start", "Connections", "Clients", "Activity"):
        window.show(page)
        stall = max(window.longest_stall(lambda: drive(server, rows, 8, 2)) for rows in (1, 1000))
        yield f"Longest stall of the {page} page under full load", stall * 1e3, "ms", 50
    yield "Desktop, peak memory under that load", window.process.megabytes("VmHWM"), "MB", None


def times_beside(client, waiting):
    """Times calls for a second, while each client in `waiting` has its request under way."""
    started, times = time.monotonic(), []
    for other, request, _ in waiting:
        other.send(request)
    while time.monotonic() < started + 1:
        times.append(one_row_seconds(client))
    for other, _, wanted in waiting:
        expect(other.receive(), **wanted)
    return times


def neighbours(bench, _):
    database = bench.new_database("postgresql")  # Its slow query can sleep, and so takes no CPU.
    items.create(database, 1000)
    home = bench.new_home(database)
    home.allow_writes()
    home.settings["approval_wait_seconds"] = WAIT_SECONDS
    window = Window(bench, home, bench.new_display())
    bridge = StdioClient(bench.enter_context(home.bridge()))
    others = [bench.enter_context(HttpClient(window.process, home.port)) for _ in range(4)]
    write = write_call(query="UPDATE items SET quantity = 0 WHERE id = 7")
    sleep = f"SELECT pg_sleep({WAIT_SECONDS})"

    interfaces = {"HTTP": (window.client, others), "Bridge": (bridge, [bridge] * 4)}
    for interface, (client, lanes) in interfaces.items():
        one_row_seconds(client)
        for company, waiting in {
            "alone": [],
            "beside 4 slow queries": [
                (lane, query_call(sleep, number), {"row_count": 1})
                for number, lane in enumerate(lanes, 1)
            ],
            "beside a waiting approval": [(lanes[0], write, {"status": "pending"})],
        }.items():
            times, title = times_beside(client, waiting), f"{interface}, one row {company}"
            yield f"{title}: median", statistics.median(times) * 1e6, "µs", None
            yield f"{title}: slowest", max(times) * 1e3, "ms", None


def main(options):
    figures = []
    print_head("What", "Measured", "At most")
    with Workspace(options) as shared:
        database = shared.new_database("sqlite")
        items.create(database)
        for section in (start_up, idle_desktop, full_log, neighbours):
            with Workspace(options) as bench:
                for what, value, unit, limit in section(bench, database):
                    verdict = " (over)" if limit is not None and value > limit else ""
                    goal = "" if limit is None else f"{limit:,.0f} {unit}"
                    print_row(what, f"{value:,.1f} {unit}{verdict}", goal)
                    figures.append({"what": what, "value": value, "unit": unit, "limit": limit})
    save_json("footprint.json", figures)
