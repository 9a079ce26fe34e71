"""Every tool, write step and kind of extension, at its usual size and at ten times that."""

import collections
import time

import wide_window
from databases import ENGINES, TITLES
from wide_cases import ROWS, cases
from wide_site import CONNECTIONS, FUNCTIONS, TABLE_ROWS, TABLES, Site
from workspace import Workspace, add_list, print_head, print_row, save_json

LEAST_ROUNDS, LEAST_SECONDS = 5, 0.2
# Growth this far past the job's is more than noise.
TOLERANCE = 1.5


def add_options(parser):
    add_list(parser, "--engines", ENGINES)
    add_list(parser, "--interfaces", ("HTTP", "stdio", "window"))
    parser.add_argument("--only", default="", metavar="TEXT", help="calls with this in their title")


def measure(case, sites, interface):
    """Gives each step's best time at both scales, as noise only adds. The first round warms up."""
    def take_turn(scale):
        site = sites[scale if case.needs_large_site else 1]
        return list(case.action(site.lanes[interface], scale))

    for scale in sites:
        take_turn(scale)
    times = collections.defaultdict(lambda: {scale: [] for scale in sites})
    rounds, deadline = 0, time.monotonic() + LEAST_SECONDS
    while rounds < LEAST_ROUNDS or time.monotonic() < deadline:
        rounds += 1
        for scale in sites:
            for step, seconds in take_turn(scale):
                times[step][scale].append(seconds)
    return {step: list(map(min, each.values())) for step, each in times.items()}


def measure_engine(bench, engine):
    options = bench.options
    sites = {scale: Site(bench, engine, scale) for scale in (1, 10)}
    chosen = [case for case in cases(engine) if options.only in case.title]
    for case in chosen:
        for interface in (each for each in sites[1].lanes if each in options.interfaces):
            for step, times in measure(case, sites, interface).items():
                title = f"{case.title}: {step}" if step else case.title
                yield title, interface, case.grows, case.job_growth, times
    if "window" in options.interfaces and options.only in "Undo":
        times = wide_window.undo_seconds(bench, sites[1].database, (ROWS, ROWS * 10))
        yield "Undo", "window", f"{ROWS} rows", 10, list(times)


def measure_search(bench):
    entries = wide_window.LOG_ENTRIES
    times = wide_window.search_seconds(bench, (entries, entries * 10))
    yield "Search", "window", f"{entries:,} entries", 10, list(times)


def print_table(where, results):
    print_head(where, "Through", "Usual size", "Usual, ms", "Ten times, ms", "Growth", "The job's")
    for title, interface, grows, job_growth, (usual, large) in results:
        verdict = " (outgrows)" if large / usual > job_growth * TOLERANCE else ""
        print_row(title, interface, grows, f"{usual * 1e3:,.2f}", f"{large * 1e3:,.2f}",
                  f"{large / usual:.1f}{verdict}", job_growth)
        yield {"where": where, "call": title, "through": interface, "grows": grows,
               "job_growth": job_growth, "usual_seconds": usual, "large_seconds": large}


def main(options):
    print(
        f"The best of at least {LEAST_ROUNDS} calls; an undo is timed once, and a search is a "
        f"median.\nThe usual database has {TABLES} tables, {FUNCTIONS} functions, {TABLE_ROWS:,} "
        f"rows in the table that is used, and is one of {CONNECTIONS} connections."
    )
    figures = []
    for engine in options.engines:
        with Workspace(options) as bench:
            figures += print_table(TITLES[engine], measure_engine(bench, engine))
    if "window" in options.interfaces and options.only in "Search":
        with Workspace(options) as bench:
            figures += print_table("Audit log", measure_search(bench))
    save_json("wide.json", figures)
