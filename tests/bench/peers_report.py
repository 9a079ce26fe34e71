"""Turns the measurements beside the peers into tables, JSON and a chart."""

import collections
import os
import platform
import statistics
from pathlib import Path

from chart import bar_chart
from databases import TITLES
from workspace import output_file, print_head, print_row, save_json

PRODUCTS = {
    "standalone": "Standalone",
    "desktop": "Desktop",
    "toolbox-sql": "Toolbox",
    "toolbox-params": "Toolbox",
    "dbhub": "DBHub",
}
OURS = ("Standalone", "Desktop")
LEGEND = {"Standalone": "Countersign standalone", "Desktop": "Countersign desktop"}


def goal(engine, rows, clients):
    if rows == 1 or engine == "mariadb":
        return 2
    return 3.5 if clients == 1 else 5


def counted(number, noun):
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def title(engine, rows, clients):
    return f"{TITLES[engine]}, {counted(rows, 'row')}, {counted(clients, 'client')}"


def machine():
    models = [line for line in Path("/proc/cpuinfo").open() if line.startswith("model name")]
    processor = models[0].split(":")[1].strip() if models else platform.machine()
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{counted(os.cpu_count(), 'core')} of {processor}, {system}"


def by_workload(turns):
    grouped = collections.defaultdict(lambda: collections.defaultdict(list))
    for turn in turns:
        grouped[turn["engine"], turn["rows"], turn["clients"]][turn["server"]].append(turn)
    return grouped


def median(turns, figure):
    return statistics.median(turn[figure] for turn in turns)


def best_speeds(servers):
    """A product that was measured in two ways counts with the faster."""
    speeds = {}
    for server, turns in servers.items():
        if product := PRODUCTS.get(server):
            speeds[product] = max(speeds.get(product, 0), median(turns, "calls_per_second"))
    return speeds


def ratios(speeds):
    peers = [speed for product, speed in speeds.items() if product not in OURS]
    return {each: speeds[each] / max(peers) for each in OURS if each in speeds and peers}


def print_speeds(workloads):
    first = best_speeds(next(iter(workloads.values())))
    print("\nMedian calls a second")
    print_head("Workload", *first, *(f"{each} ÷ best peer" for each in ratios(first)), "Goal")
    for workload, servers in workloads.items():
        speeds, wanted = best_speeds(servers), goal(*workload)
        verdicts = [
            f"{ratio:.2f}{'' if ratio >= wanted else ' (short)'}"
            for ratio in ratios(speeds).values()
        ]
        figures = [f"{each:,.0f}" for each in speeds.values()]
        print_row(title(*workload), *figures, *verdicts, wanted)


def print_costs(workloads):
    print("\nCalls a second (CPU µs a call in the server + in the database)")
    print_head("Workload", *next(iter(workloads.values())))
    for workload, servers in workloads.items():
        print_row(title(*workload), *(
            f"{median(turns, 'calls_per_second'):,.0f} ({median(turns, 'server_cpu_us'):,.0f} + "
            f"{median(turns, 'database_cpu_us'):,.0f})"
            for turns in servers.values()
        ))


def print_memory(turns):
    peaks = collections.defaultdict(dict)
    for turn in turns:
        peaks[turn["engine"]][turn["server"]] = turn["peak_megabytes"]
    print("\nPeak resident memory, MB")
    print_head("Engine", *next(iter(peaks.values())))
    for engine, servers in peaks.items():
        print_row(TITLES[engine], *(f"{peak:,.0f}" for peak in servers.values()))


def chart(workloads):
    panels = {}
    for (engine, rows, clients), servers in workloads.items():
        speeds = {LEGEND.get(each, each): speed for each, speed in best_speeds(servers).items()}
        row = f"{counted(rows, 'row')}, {counted(clients, 'client')}"
        panels.setdefault(row, {})[TITLES[engine]] = speeds
    return bar_chart("Calls a second; longer is better. Each panel has its own scale.", panels)


def report(turns):
    workloads = by_workload(turns)
    save_json("peers.json", {"machine": machine(), "turns": turns})
    output_file("peers.svg").write_text(chart(workloads))
    print(f"\nOn {machine()}")
    print_speeds(workloads)
    print_costs(workloads)
    print_memory(turns)
    print(f"\nEach turn is in {output_file('peers.json')}, and the chart beside it.")
