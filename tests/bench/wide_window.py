"""What `wide` times in the window, since no tool offers it: undo, and searching the audit log."""

import random
from datetime import datetime

import items
from countersign import query_call, write_call
from mcp_client import expect
from wide_cases import update
from window import Window, plant_needle

LOG_ENTRIES = 10_000


def end_of(entry):
    return datetime.fromisoformat(entry["time"]).timestamp() + entry["duration_us"] / 1e6


def undo_seconds(bench, database, row_counts):
    """From the approval to the commit, by the audit log's own times."""
    home = bench.new_home(database)
    home.allow_writes()
    window = Window(bench, home, bench.new_display())

    def newest_commit(number):
        entries = home.audit_entries()
        commits = [entry for entry in entries if entry["outcome"] == "committed"]
        return len(commits) == number and {
            entry["outcome"]: end_of(entry)
            for entry in entries if entry.get("approval_id") == commits[-1]["approval_id"]
        }

    for done, rows in enumerate(row_counts):
        read = query_call(items.query(2, 1, rows))
        before = expect(window.client.exchange(read), row_count=rows)["rows"]
        window.client.send(write_call(query=update(rows)))
        window.approve()
        expect(window.client.receive(), status="committed")
        window.process.wait_until(lambda: newest_commit(2 * done + 1))
        window.undo_newest()
        steps = window.process.wait_until(lambda: newest_commit(2 * done + 2))
        expect(window.client.exchange(read), rows=before)
        yield steps["committed"] - steps["approved"]


def search_seconds(bench, entry_counts):
    database = bench.new_database("sqlite")
    items.create(database)
    window, made = Window(bench, bench.new_home(database), bench.new_display()), 0
    plant_needle(window.client)
    for entries in entry_counts:
        for key in random.choices(range(1, items.COUNT), k=entries - made):
            expect(window.client.exchange(query_call(items.query(1, key, key))), row_count=1)
        made = entries
        yield window.search_seconds()
