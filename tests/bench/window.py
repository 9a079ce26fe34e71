"""The desktop app, worked by key presses and watched from outside."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from countersign import query_call
from mcp_client import HttpClient, expect
from window_ping import pinger

PAGES = ("Start", "Connections", "Extensions", "Clients", "Activity")
DIALOG = "^Approve "
# The lines of the screen where the Activity page says that nothing matches.
LIST_MIDDLE = (560, 680)
# Digits, since every run of three occurs all over a log of random keys: the hardest search.
NEEDLE = "123456789"


def plant_needle(client):
    expect(client.exchange(query_call(f"SELECT {NEEDLE}")), row_count=1)


class Window:
    def __init__(self, bench, home, display):
        self.display = display
        self.process = bench.enter_context(home.desktop(display))
        self.id = int(self.process.wait_until(lambda: display.find("^Countersign$")))
        self.ping = bench.enter_context(pinger(display, self.id))
        self.client = bench.enter_context(HttpClient(self.process, home.port))

    def press(self, *keys):
        self.display.press(*keys)
        self.ping()
        self.process.wait_until_idle()

    def show(self, page):
        self.display.xdotool("windowactivate", "--sync", self.id)
        self.press(f"ctrl+{PAGES.index(page) + 1}")

    def longest_stall(self, work):
        """Pings every 5 ms while `work` runs, so a stall can be that much longer than is seen."""
        longest = 0
        with ThreadPoolExecutor() as pool:
            running = pool.submit(work)
            while not running.done():
                longest = max(longest, self.ping())
                time.sleep(0.005)
            running.result()
        return longest

    def search_seconds(self):
        """From a key press until the list changes: in turn to no match, and to the needle."""
        self.show("Activity")
        self.press("ctrl+f", *NEEDLE)
        times = []
        for key in ("1", "BackSpace") * 3:
            before, started = self.display.pixels(*LIST_MIDDLE), time.perf_counter()
            self.display.press(key)
            self.process.wait_until(lambda: self.display.pixels(*LIST_MIDDLE) != before)
            times.append(time.perf_counter() - started)
            self.process.wait_until_idle()
        self.press("ctrl+f", "BackSpace")
        return statistics.median(times)

    def approve(self):
        dialog = self.process.wait_until(lambda: self.display.find(DIALOG))
        self.display.xdotool("windowactivate", "--sync", dialog)

        def is_approved():
            time.sleep(1.2)  # The dialog ignores keys in its first second.
            self.press("alt+a")
            return not self.display.find(DIALOG)

        self.process.wait_until(is_approved)

    def undo_newest(self):
        self.show("Activity")
        self.press("ctrl+f", *["Tab"] * 5, "ctrl+Home", "space")
        self.press("alt+u")
        self.approve()
